package workflow

import (
	"testing"
	"testing/fstest"
)

func TestFind(t *testing.T) {
	files := fstest.MapFS{
		".github/workflows/a.yml":   {Data: []byte("jobs: {one: {}, two: {}}")},
		".gitea/workflows/a.yml":    {Data: []byte("jobs: {one: {}}")},
		".forgejo/workflows/b.yaml": {Data: []byte("name: Publish\njobs: {one: {}}")},
	}
	for _, c := range []struct{ name, job, want string }{
		{"a.yml", "one", ".gitea/workflows/a.yml"},
		{"a.yml", "two", ".github/workflows/a.yml"},
		{"Publish", "one", ".forgejo/workflows/b.yaml"},
		{"b.yaml", "called", ".forgejo/workflows/b.yaml"},
		{"c.yml", "one", ""},
		{"", "one", ""},
	} {
		if got := Find(files, c.name, c.job); got != c.want {
			t.Errorf("job %s of %q is in %q, want %q", c.job, c.name, got, c.want)
		}
	}
}
