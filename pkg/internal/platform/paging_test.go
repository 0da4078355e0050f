package platform_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/org/omni-publish/pkg/internal/platform"
)

func TestReadAll(t *testing.T) {
	type pages = map[string]struct {
		Items []int
		Next  string
	}
	stuck, missing := errors.New("stuck"), errors.New("no such page")
	for name, c := range map[string]struct {
		pages pages
		want  []int
		err   error
	}{
		"an item that comes again is kept once": {pages{"": {Items: []int{1, 2}, Next: "b"}, "b": {Items: []int{2, 3}}}, []int{1, 2, 3}, nil},
		"the last page may bring nothing new":   {pages{"": {Items: []int{1}, Next: "b"}, "b": {Items: []int{1}}}, []int{1}, nil},
		"no other page may":                     {pages{"": {Items: []int{1}, Next: "b"}, "b": {Items: []int{1}, Next: "b"}}, nil, stuck},
		"half a listing is none":                {pages{"": {Items: []int{1}, Next: "b"}}, nil, missing},
	} {
		got, err := platform.ReadAll(func(cursor string) ([]int, string, error) {
			page, ok := c.pages[cursor]
			if !ok {
				return nil, "", missing
			}
			return page.Items, page.Next, nil
		}, func(n int) int { return n }, stuck)
		if !slices.Equal(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v and %v, want %v and %v", name, got, err, c.want, c.err)
		}
	}
}
