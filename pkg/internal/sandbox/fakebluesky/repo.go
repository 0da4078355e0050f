package fakebluesky

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/sandbox/standin"
)

type recordJSON struct {
	URI    string          `json:"uri"`
	CID    string          `json:"cid"`
	Value  json.RawMessage `json:"value,omitempty"`
	Commit *commitJSON     `json:"commit,omitempty"`
}

type commitJSON struct {
	CID string `json:"cid"`
	Rev string `json:"rev"`
}

func inRepo(handle func(*Server, *standin.Request, address) standin.Answer) handler {
	return func(s *Server, r *standin.Request) standin.Answer {
		u := s.identify(r.Query.Get("repo"))
		switch {
		case u == nil || u.Account.Deactivated || u.Account.TakenDown:
			return invalid("Could not find repo: " + r.Query.Get("repo"))
		case r.Query.Get("collection") == "":
			return invalid(`Params must have the property "collection"`)
		}
		return handle(s, r, address{u, r.Query.Get("collection"), r.Query.Get("rkey")})
	}
}

func (s *Server) getRecord(_ *standin.Request, at address) standin.Answer {
	r := s.find(at)
	if r == nil {
		return refuse(http.StatusBadRequest, "RecordNotFound", "Could not locate record: "+at.uri())
	}
	return standin.OK(recordJSON{URI: r.uri(), CID: r.cid, Value: r.value})
}

// listRecords goes by key, highest first. Even the last page has a cursor.
func (s *Server) listRecords(req *standin.Request, at address) standin.Answer {
	const maxPage = 100
	size, cursor, direction := req.Size("limit", 50, maxPage+1), req.Query.Get("cursor"), -1
	if size > maxPage {
		return invalid("limit can not be greater than 100")
	}
	if req.Query.Get("reverse") == "true" {
		direction = 1
	}
	found := standin.Filter(s.Records, func(r *record) bool {
		return r.owner == at.owner && r.collection == at.collection && (cursor == "" || strings.Compare(r.rkey, cursor) == direction)
	})
	slices.SortFunc(found, func(a, b *record) int { return direction * strings.Compare(a.rkey, b.rkey) })
	page := struct {
		Records []recordJSON `json:"records"`
		Cursor  string       `json:"cursor,omitempty"`
	}{Records: []recordJSON{}}
	for _, r := range standin.Window(found, 0, size) {
		page.Records, page.Cursor = append(page.Records, recordJSON{URI: r.uri(), CID: r.cid, Value: r.value}), r.rkey
	}
	return standin.OK(page)
}

type write struct {
	Repo, Collection, RKey string
	Record                 map[string]any // of any collection, so of no known shape
	SwapRecord             standin.Optional[string]

	at address
	// value is Record with its keys in order, so that equal content has one id.
	value []byte
}

func writing(points int, handle func(*Server, write) standin.Answer) handler {
	return signedIn(func(s *Server, r *standin.Request, u *user) standin.Answer {
		var w write
		switch {
		case !r.Decode(&w) || w.Collection == "":
			return invalid("Input must be an object with a repo and a collection")
		case s.identify(w.Repo) != u:
			return s.fail(http.StatusUnauthorized, 0)
		case u.Account.Deactivated:
			return refuse(http.StatusUnauthorized, "AccountDeactivated", "Account is deactivated")
		}
		if refusal, ok := s.spend(did(u), points, standin.Limit{Most: 5000, Per: time.Hour}, standin.Limit{Most: 35_000, Per: 24 * time.Hour}); !ok {
			return refusal
		}
		if w.Record != nil && w.Record["$type"] == nil {
			w.Record["$type"] = w.Collection
		}
		w.at = address{u, w.Collection, w.RKey}
		w.value, _ = json.Marshal(w.Record)
		return handle(s, w)
	})
}

// createRecord on a key that is taken looks just like an outage.
func (s *Server) createRecord(w write) standin.Answer {
	w.at.rkey = cmp.Or(w.at.rkey, s.newTID(s.Now))
	if refusal, ok := s.check(w); !ok {
		return refusal
	}
	if s.find(w.at) != nil {
		return s.fail(http.StatusInternalServerError, 0)
	}
	return s.committed(s.add(w.at, w.value, s.Now))
}

func (s *Server) putRecord(w write) standin.Answer {
	if refusal, ok := s.check(w); !ok {
		return refusal
	}
	old, current := s.find(w.at), ""
	if old != nil {
		current = old.cid
	}
	switch {
	case current == recordCID(w.value):
		return standin.OK(recordJSON{URI: old.uri(), CID: old.cid})
	case w.SwapRecord.Given && w.SwapRecord.Value != current:
		return refuse(http.StatusBadRequest, "InvalidSwap", "Record was at "+cmp.Or(current, "null"))
	case old == nil:
		return s.committed(s.add(w.at, w.value, s.Now))
	}
	old.value, old.cid, old.edits = w.value, recordCID(w.value), old.edits+1
	return s.committed(old)
}

func (s *Server) deleteRecord(w write) standin.Answer {
	s.Drop(func(r *record) bool { return r.address == w.at })
	return standin.OK(struct{}{})
}

func (s *Server) committed(r *record) standin.Answer {
	rev := s.newTID(s.Now)
	return standin.OK(recordJSON{URI: r.uri(), CID: r.cid, Commit: &commitJSON{recordCID([]byte(rev)), rev}})
}
