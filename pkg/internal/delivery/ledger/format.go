package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Format is the version of the files. It rises with any change that an earlier
// release could not carry through a rewrite.
const Format = 1

// Items are kept in pages of a fixed size, in folders of a fixed size, so that
// what a claim pushes does not grow with the ledger.
const (
	headFile   = "ledger.json"
	pageSize   = 16
	folderSize = 32
)

func pageFile(page int) string {
	return fmt.Sprintf("items/%03d/%02d.json", page/folderSize, page%folderSize)
}

func cacheFile(key string) string {
	return fmt.Sprintf("cache/%02x.json", sha256.Sum256([]byte(key))[0])
}

func baselineFile(account string) string { return "baselines/" + account + ".json" }

type head struct {
	Format int `json:"format"`
	// Items is their number, by which a missing page is noticed.
	Items    int       `json:"items"`
	Accounts []Account `json:"accounts"`
	Meta
	// Swaps are the random marks of the latest commits, by which a run whose
	// push went unanswered learns whether it landed.
	Swaps []string `json:"swaps"`
}

// A record is an item with its jobs, by account.
type record struct {
	*Item
	Jobs map[string]*Job `json:"jobs,omitempty"`
}

// A file is one of the ledger's files, decoded.
type file struct {
	head    head
	records []record
	list    map[string]string
}

// encode returns the files that tx has changed, and the head.
func (tx *Tx) encode() (map[string][]byte, error) {
	contents := map[string]any{headFile: head{Format, len(tx.items), tx.accounts, tx.meta, tx.swaps}}
	for page := 0; page*pageSize < len(tx.items); page++ {
		if name := pageFile(page); tx.dirty[name] {
			records := tx.page(page)
			for _, r := range records {
				// Written, it would stop every later run.
				if err := r.link(); err != nil {
					return nil, fmt.Errorf("a bug in omni-publish would have damaged %s: %w", name, err)
				}
			}
			contents[name] = records
		}
	}
	for name, list := range tx.lists {
		if tx.dirty[name] {
			contents[name] = list
		}
	}
	files := make(map[string][]byte, len(contents))
	for name, content := range contents {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "\t")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(content); err != nil {
			return nil, fmt.Errorf("encoding %s: %w", name, err)
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

func (s *State) page(page int) []record {
	var records []record
	for _, item := range s.items[page*pageSize : min((page+1)*pageSize, len(s.items))] {
		r := record{item.Item, map[string]*Job{}}
		for job := range s.JobsOf(item.ID) {
			r.Jobs[job.ID.Account] = &job
		}
		records = append(records, r)
	}
	return records
}

// ErrUnreadable marks a ledger that must not be written to.
var ErrUnreadable = errors.New("the ledger cannot be read")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: it is damaged: %s; push its ref back to the last good commit", ErrUnreadable, fmt.Sprintf(format, args...))
}

func isLedgerFile(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return strings.HasSuffix(name, ".json") && slices.Contains([]string{headFile, "items", "cache", "baselines"}, folder)
}

// checkFormat looks at the version alone, since a newer head may differ in any
// other way.
func checkFormat(data []byte) error {
	var h struct{ Format int }
	switch err := json.Unmarshal(data, &h); {
	case err != nil:
		return damaged("%s: %v", headFile, err)
	case h.Format > Format:
		return fmt.Errorf("%w: it has format %d, from a newer omni-publish, and this one knows format %d; upgrade omni-publish in every workflow", ErrUnreadable, h.Format, Format)
	case h.Format < 1:
		return damaged("%s names no format", headFile)
	}
	return nil
}

// decodeFile refuses fields that it does not know: a rewrite would lose them.
func decodeFile(name string, data []byte) (*file, error) {
	f := new(file)
	var target any = &f.list
	if name == headFile {
		target = &f.head
	} else if strings.HasPrefix(name, "items/") {
		target = &f.records
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(target); err != nil {
		return nil, damaged("%s: %v", name, err)
	}
	if decoder.More() {
		return nil, damaged("%s has text after its end", name)
	}
	if len(f.records) > pageSize {
		return nil, damaged("%s has more than %d items", name, pageSize)
	}
	for _, r := range f.records {
		if err := r.link(); err != nil {
			return nil, damaged("%s: %v", name, err)
		}
	}
	return f, nil
}

// link checks the record and gives its jobs their ids.
func (r record) link() error {
	if r.Item == nil || r.ID == "" {
		return errors.New("an item has no id")
	}
	for account, job := range r.Jobs {
		id := JobID{account, r.ID}
		switch {
		case job == nil || !slices.Contains([]JobState{Pending, Unknown, Retryable, Published, Rejected, Skipped}, job.State):
			return fmt.Errorf("job %s has no known state", id)
		case job.State == Unknown && !job.InDoubt(), job.State == Published && !job.Exists():
			return fmt.Errorf("job %s is %s without the record of it", id, job.State)
		}
		job.ID = id
	}
	return nil
}

// assemble puts decoded files together, and checks that they agree.
func assemble(files map[string]*file) (*State, error) {
	s := NewState()
	h := files[headFile].head
	s.meta, s.swaps, s.accounts = h.Meta, h.Swaps, h.Accounts
	for i := 1; i < len(s.accounts); i++ {
		if name := s.accounts[i].Name; name <= s.accounts[i-1].Name {
			return nil, damaged("%s: account %s is there twice, or is out of order", headFile, name)
		}
	}
	for page := 0; files[pageFile(page)] != nil; page++ {
		if len(s.items) != page*pageSize {
			return nil, damaged("%s has the wrong number of items", pageFile(page-1))
		}
		for _, r := range files[pageFile(page)].records {
			if err := s.load(r); err != nil {
				return nil, damaged("%s: %v", pageFile(page), err)
			}
		}
	}
	if len(s.items) != h.Items {
		return nil, damaged("%s counts %d items, but %d are there", headFile, h.Items, len(s.items))
	}
	for name, f := range files {
		if f.list != nil {
			s.lists[name] = f.list
		}
	}
	return s, nil
}

func (s *State) load(r record) error {
	if _, ok := s.position[r.ID]; ok {
		return fmt.Errorf("item %s is there twice", r.ID)
	}
	s.position[r.ID] = len(s.items)
	s.items = append(s.items, r)
	for account, job := range r.Jobs {
		if _, ok := s.accountIndex(account); !ok {
			return fmt.Errorf("job %s belongs to no account", job.ID)
		}
	}
	return nil
}
