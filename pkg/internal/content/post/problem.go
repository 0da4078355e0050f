package post

import "fmt"

// Severity says what a Problem does to the post.
type Severity string

const (
	// Warning means that the post goes out, but not quite as written.
	Warning Severity = "warning"
	// Error means that the post does not go out.
	Error Severity = "error"
)

// A Problem is something that the author should know about an article.
type Problem struct {
	// Line counts from 1 in the author's file.
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	// Message says what is wrong and how to fix it.
	Message string `json:"message"`
	// Waits marks an Error whose cause lies outside the article, such as a
	// missing setting. The job then waits and is not rejected.
	Waits bool `json:"-"`
}

// Warningf returns a Warning that has no line yet.
func Warningf(format string, args ...any) *Problem {
	return &Problem{Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// Rejects reports an error that only a change to the article can end.
func (p Problem) Rejects() bool { return p.Severity == Error && !p.Waits }

// Error lets a Problem be returned as an error.
func (p Problem) Error() string { return p.Message }
