package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format is the version of the files. An added field leaves it as it is, since a
// rewrite keeps what it does not know. It rises with anything that an earlier
// release must not ignore.
const Format = 2

// Extra holds the fields of a record that a later release has added. They are
// written back with the record, and end when it does.
type Extra = *jsontext.Value

// A file's name or a platform's words need not be valid UTF-8, and two such names
// can come out the same.
var jsonOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true), jsontext.WithIndent("\t"))

// Items are kept in pages of a fixed size, in folders of a fixed size, so that
// what a claim pushes does not grow with the ledger.
const (
	headFile   = "ledger.json"
	notesFile  = "notes.json"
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

type storedItem struct {
	Item
	Jobs map[string]storedJob `json:"jobs,omitempty"`
}

type storedJob struct {
	Standing   Standing   `json:"standing,omitzero"`
	Want       Want       `json:"want,omitzero"`
	Post       Post       `json:"post,omitzero"`
	Claim      Claim      `json:"claim,omitzero"`
	Turn       Turn       `json:"turn,omitzero"`
	Retraction Retraction `json:"retraction,omitzero"`
	Ruling     ruling     `json:"ruling,omitempty"`
	History    []Event    `json:"history,omitempty"`

	Extra Extra `json:",embed"`
}

func (j storedJob) parts() parts {
	return parts{j.Want, j.Post, j.Claim, j.Standing, j.Turn, j.Retraction, j.Ruling, j.History, j.Extra}
}

func (p parts) stored() storedJob {
	return storedJob{p.standing, p.want, p.post, p.claim, p.turn, p.retraction, p.ruling, p.history, p.extra}
}

// A file is one of the ledger's files, decoded.
type file struct {
	head    head
	records []record
	list    map[string]string
}

// encode returns the head, and the files that tx has changed. Files of an older
// format are all replaced at once.
func (tx *Tx) encode() (map[string][]byte, error) {
	contents := map[string]any{headFile: head{Format, len(tx.items), tx.accounts, tx.meta, tx.swaps}}
	for page := 0; page*pageSize < len(tx.items); page++ {
		if name := pageFile(page); tx.dirty[name] || tx.format != Format {
			items, err := tx.page(page)
			if err != nil { // Written, it would stop every later run.
				return nil, fmt.Errorf("a bug in omni-publish would have damaged %s: %w", name, err)
			}
			contents[name] = items
		}
	}
	for name, list := range tx.lists {
		if tx.dirty[name] {
			contents[name] = list
		}
	}
	files := make(map[string][]byte, len(contents))
	for name, content := range contents {
		text, err := json.Marshal(content, jsonOptions)
		if err != nil {
			return nil, fmt.Errorf("encoding %s: %w", name, err)
		}
		files[name] = append(text, '\n')
	}
	tx.format = Format
	return files, nil
}

func (s *State) page(page int) ([]storedItem, error) {
	var items []storedItem
	for _, r := range s.items[page*pageSize : min((page+1)*pageSize, len(s.items))] {
		if err := r.check(); err != nil {
			return nil, err
		}
		item := storedItem{*r.Item, map[string]storedJob{}}
		for job := range s.JobsOf(r.ID) {
			item.Jobs[job.ID.Account] = job.stored()
		}
		items = append(items, item)
	}
	return items, nil
}

// ErrUnreadable marks a ledger that must not be written to.
var ErrUnreadable = errors.New("the ledger cannot be read")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: it is damaged: %s; push its ref back to the last good commit", ErrUnreadable, fmt.Sprintf(format, args...))
}

func isLedgerFile(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return strings.HasSuffix(name, ".json") && slices.Contains([]string{headFile, notesFile, "items", "cache", "baselines"}, folder)
}

// formatOf looks at the version alone, since a newer head may differ in any
// other way.
func formatOf(data []byte) (int, error) {
	var h struct {
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(data, &h, jsonOptions); {
	case err != nil:
		return 0, damaged("%s: %v", headFile, err)
	case h.Format > Format:
		return 0, fmt.Errorf("%w: it has format %d, from a newer omni-publish, and this one knows format %d; upgrade omni-publish in every workflow", ErrUnreadable, h.Format, Format)
	case h.Format < 1:
		return 0, damaged("%s names no format", headFile)
	}
	return h.Format, nil
}

func decodeFile(format int, name string, data []byte) (f *file, err error) {
	f = new(file)
	switch {
	case name == headFile && format == 1:
		var old head1
		err = json.Unmarshal(data, &old, jsonOptions)
		f.head = old.migrate()
	case name == headFile:
		err = json.Unmarshal(data, &f.head, jsonOptions)
	case strings.HasPrefix(name, "items/"):
		f.records, err = decodePage(format, data)
	default:
		err = json.Unmarshal(data, &f.list, jsonOptions)
	}
	if err != nil {
		return nil, damaged("%s: %v", name, err)
	}
	return f, nil
}

func decodePage(format int, data []byte) (records []record, err error) {
	var items []storedItem
	if format == 1 {
		var old []item1
		err = json.Unmarshal(data, &old, jsonOptions, json.RejectUnknownMembers(true))
		for _, item := range old {
			items = append(items, item.migrate())
		}
	} else {
		err = json.Unmarshal(data, &items, jsonOptions)
	}
	if err != nil {
		return nil, err
	}
	if len(items) > pageSize {
		return nil, fmt.Errorf("it has more than %d items", pageSize)
	}
	for _, item := range items {
		r := record{new(item.Item), make(map[string]*Job, len(item.Jobs))}
		for account, job := range item.Jobs {
			r.Jobs[account] = &Job{JobID{account, item.ID}, job.parts()}
		}
		if err := r.check(); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (r record) check() error {
	if r.ID == "" {
		return errors.New("an item has no id")
	}
	for _, job := range r.Jobs {
		if err := job.check(); err != nil {
			return fmt.Errorf("job %s %w", job.ID, err)
		}
	}
	return nil
}

// assemble puts decoded files together, and checks that they agree.
func assemble(files map[string]*file) (*State, error) {
	s := NewState()
	h := files[headFile].head
	s.format, s.meta, s.swaps, s.accounts = h.Format, h.Meta, h.Swaps, h.Accounts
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
	for i, r := range s.items {
		if !s.linked(i) {
			return nil, damaged("item %s is part of a thread or a series of reshares that is broken", r.ID)
		}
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
