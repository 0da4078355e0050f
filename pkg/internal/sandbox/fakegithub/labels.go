package fakegithub

import (
	"net/http"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

const maxDescription = 100

func (s *Server) getLabel(c call) standin.Answer {
	if description, ok := s.labels[c.Args[0]]; ok {
		return standin.OK(labelJSON{c.Args[0], description})
	}
	return fail(http.StatusNotFound, 0)
}

func (s *Server) createLabel(c call) standin.Answer {
	var in labelJSON
	decoded := c.Decode(&in)
	switch _, exists := s.labels[in.Name]; {
	case !decoded:
		return fail(http.StatusBadRequest, 0)
	case s.role(c.user) < Write:
		return fail(http.StatusNotFound, 0)
	case exists:
		return invalid("name", "name already exists")
	case len(in.Description) > maxDescription:
		return invalid("description", "description is too long (maximum is 100 characters)")
	}
	s.labels[in.Name] = in.Description
	return standin.JSON(http.StatusCreated, in)
}
