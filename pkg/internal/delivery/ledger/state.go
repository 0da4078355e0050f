package ledger

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/git/store"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// A State is the ledger at one commit. It never changes, and its records are
// handed out by value. They share their slices and maps with it, so replace
// those rather than write into them.
type State struct {
	// format is that of the files that it was read from.
	format   int
	meta     Meta
	swaps    []string
	accounts []Account // by name
	items    []record  // in the order they were added, which decides their page
	position map[string]int
	// lists holds the small files of strings: baselines, their sketches and cache shards.
	lists map[string]map[string]string
	// idle is set in a State that was read without items and lists.
	idle *Idle
}

// A record is an item with its jobs, by account.
type record struct {
	*Item
	Jobs map[string]*Job
}

// NewState returns the state of a ledger that does not exist yet.
func NewState() *State {
	return &State{position: map[string]int{}, lists: map[string]map[string]string{}}
}

// Meta returns what belongs to no item or account.
func (s *State) Meta() Meta { return s.meta }

// Began returns the time of the ledger's earliest record; zero if it has none.
func (s *State) Began() (began time.Time) {
	if s.idle != nil {
		began = s.idle.Began
	} else if len(s.items) > 0 {
		began = s.items[0].Seen
	}
	for _, a := range s.accounts {
		if !a.Since.IsZero() && (began.IsZero() || a.Since.Before(began)) {
			began = a.Since
		}
	}
	return began
}

// Accounts returns the accounts in order of name.
func (s *State) Accounts() []Account { return s.accounts }

// Account returns the account of that name.
func (s *State) Account(name string) (Account, bool) {
	if i, ok := s.accountIndex(name); ok {
		return s.accounts[i], true
	}
	return Account{Name: name}, false
}

func (s *State) accountIndex(name string) (int, bool) {
	return slices.BinarySearchFunc(s.accounts, name, func(a Account, name string) int { return strings.Compare(a.Name, name) })
}

// Len is the number of items.
func (s *State) Len() int { return len(s.items) }

// Items yields the items, earliest added first.
func (s *State) Items() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for i := range len(s.items) {
			if !yield(*s.items[i].Item) {
				return
			}
		}
	}
}

// Item returns the item with that id.
func (s *State) Item(id string) (Item, bool) {
	if i, ok := s.position[id]; ok {
		return *s.items[i].Item, true
	}
	return Item{}, false
}

// Job returns the job with that id, or else a new one that has it.
func (s *State) Job(id JobID) (Job, bool) {
	if job := s.jobs(id.Item)[id.Account]; job != nil {
		return *job, true
	}
	return Job{ID: id}, false
}

// FindJob returns the job with an id that a person has typed, or else suggests one.
func (s *State) FindJob(id string) (Job, error) {
	job, ok := s.Job(ParseJobID(id))
	if ok {
		return job, nil
	}
	var ids []string
	for _, job := range s.Jobs() {
		ids = append(ids, job.ID.String())
	}
	if meant := suggest.Closest(id, ids); meant != "" {
		return job, fmt.Errorf("there is no job %q; did you mean %s?", id, meant)
	}
	return job, fmt.Errorf("there is no job %q; the watchdog issue and omni-publish status list them", id)
}

// jobs returns an item's jobs by account. The map is shared with other States.
func (s *State) jobs(item string) map[string]*Job {
	if i, ok := s.position[item]; ok {
		return s.items[i].Jobs
	}
	return nil
}

// JobsOf yields an item's jobs, in order of account.
func (s *State) JobsOf(item string) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		for _, account := range s.accounts {
			if job, ok := s.jobs(item)[account.Name]; ok && !yield(*job) {
				return
			}
		}
	}
}

// JobsOn yields an account's jobs, in order of item.
func (s *State) JobsOn(account string) iter.Seq[Job] {
	return func(yield func(Job) bool) {
		for i := range len(s.items) {
			if job, ok := s.items[i].Jobs[account]; ok && !yield(*job) {
				return
			}
		}
	}
}

// HasPosted reports whether the account has, or has had, a post that we made.
func (s *State) HasPosted(account string) bool {
	for job := range s.JobsOn(account) {
		if job.Exists() && !job.Adopted() {
			return true
		}
	}
	return false
}

// Slots yields the times at which the account's jobs took their places in the daily limit, by item.
func (s *State) Slots(account string) iter.Seq2[string, time.Time] {
	return func(yield func(string, time.Time) bool) {
		for _, r := range s.items {
			if job := r.Jobs[account]; job != nil && !job.turn.Slot.IsZero() && !yield(r.ID, job.turn.Slot) {
				return
			}
		}
	}
}

// Depth counts the account's jobs that wait to be sent. A post whose time has
// not come is not among them.
func (s *State) Depth(account string, now time.Time) int {
	n := 0
	for job := range s.JobsOn(account) {
		if job.Waiting() && !s.items[s.position[job.ID.Item]].Date.After(now) {
			n++
		}
	}
	return n
}

// Jobs yields every job with its item, in order of item.
func (s *State) Jobs() iter.Seq2[Item, Job] {
	return func(yield func(Item, Job) bool) {
		for item := range s.Items() {
			for job := range s.JobsOf(item.ID) {
				if !yield(item, job) {
					return
				}
			}
		}
	}
}

// URLs returns, by account, the marks of an article's posts with that presence. An
// announcement that someone else made is left out: a file that names a post vouches for it.
func (s *State) URLs(item string, presence Presence) map[string]string {
	urls := map[string]string{}
	for _, account := range s.accounts {
		job, ok := s.jobs(item)[account.Name]
		if ok && job.post.Remote.Mark() != "" && job.retraction.Presence == presence && (account.Role == Articles || job.Ours()) {
			urls[account.Name] = job.post.Remote.Mark()
		}
	}
	return urls
}

// Cached returns a fact that a client has put by.
func (s *State) Cached(key string) (string, bool) {
	value, ok := s.lists[cacheFile(key)][key]
	return value, ok
}

// Baseline returns the Markdown files that were on the branch, but not among the
// articles, at the account's first run: their blob ids, by path.
func (s *State) Baseline(account string) map[string]string { return s.lists[baselineFile(account)] }

// Notes returns the sketches of the baselines' files, by path.
func (s *State) Notes() map[string]string { return s.lists[notesFile] }

// A Tx is a State being edited, with a note of the files that have changed.
type Tx struct {
	*State
	dirty map[string]bool
	// grown reports that an item has been added, and so position is its own.
	grown bool
	// sign, if set, adds the last files to the commit.
	sign func(store.Change)
}

// Edit starts from a copy of s. Outside Ledger.Update the edits go nowhere,
// which is how a dry run learns what would happen.
func (s *State) Edit() *Tx {
	c := *s
	c.items, c.lists = slices.Clone(s.items), maps.Clone(s.lists)
	return &Tx{State: &c, dirty: map[string]bool{}}
}

// Changed reports whether any edit has altered something.
func (tx *Tx) Changed() bool { return len(tx.dirty) > 0 }

// Try runs edit on a copy of tx, and keeps the result if that returns true.
func (tx *Tx) Try(edit func(*Tx) bool) bool {
	trial := tx.Edit()
	trial.dirty = maps.Clone(tx.dirty)
	kept := edit(trial)
	if kept {
		*tx = *trial
	}
	return kept
}

// EditMeta changes Meta.
func (tx *Tx) EditMeta(change func(*Meta)) {
	m := tx.meta
	if change(&m); !reflect.DeepEqual(tx.meta, m) {
		tx.meta, tx.dirty[headFile] = m, true
	}
}

// PutAccount adds or replaces an account.
func (tx *Tx) PutAccount(a Account) {
	i, ok := tx.accountIndex(a.Name)
	if ok && reflect.DeepEqual(tx.accounts[i], a) {
		return
	}
	tx.accounts, tx.dirty[headFile] = slices.Clone(tx.accounts), true
	if ok {
		tx.accounts[i] = a
	} else {
		tx.accounts = slices.Insert(tx.accounts, i, a)
	}
}

// AddItem adds the item, under its ID with a number appended if that is taken.
func (tx *Tx) AddItem(item Item) Item {
	stem := item.ID
	for n := 2; ; n++ {
		if _, taken := tx.position[item.ID]; !taken {
			break
		}
		item.ID = stem + "-" + strconv.Itoa(n)
	}
	if !tx.grown {
		tx.position, tx.grown = maps.Clone(tx.position), true
	}
	tx.position[item.ID] = len(tx.items)
	tx.items = append(tx.items, record{Item: &item})
	tx.touch(item.ID)
	return item
}

// PutItem replaces an item.
func (tx *Tx) PutItem(item Item) {
	if i := tx.position[item.ID]; !reflect.DeepEqual(tx.items[i].Item, &item) {
		tx.items[i].Item = &item
		tx.touch(item.ID)
	}
}

// PutJob adds or replaces a job, whose item and account must exist.
func (tx *Tx) PutJob(job Job) {
	if i, ok := tx.position[job.ID.Item]; ok && !reflect.DeepEqual(tx.items[i].Jobs[job.ID.Account], &job) {
		tx.ownJobs(i)[job.ID.Account] = &job
	}
}

// ownJobs gives the item at that position a map of jobs that may be changed.
func (tx *Tx) ownJobs(i int) map[string]*Job {
	jobs := map[string]*Job{}
	maps.Copy(jobs, tx.items[i].Jobs)
	tx.items[i].Jobs = jobs
	tx.touch(tx.items[i].ID)
	return jobs
}

func (tx *Tx) touch(item string) { tx.dirty[pageFile(tx.position[item]/pageSize)] = true }

// Cache puts a fact by for later runs.
func (tx *Tx) Cache(key, value string) { tx.addToList(cacheFile(key), map[string]string{key: value}) }

// PutNotes adds to Notes.
func (tx *Tx) PutNotes(sketches map[string]string) { tx.addToList(notesFile, sketches) }

// PutBaseline adds to the account's Baseline.
func (tx *Tx) PutBaseline(account string, files map[string]string) {
	tx.addToList(baselineFile(account), files)
}

func (tx *Tx) addToList(file string, entries map[string]string) {
	list := map[string]string{}
	maps.Copy(list, tx.lists[file])
	maps.Copy(list, entries)
	if !maps.Equal(list, tx.lists[file]) {
		tx.lists[file], tx.dirty[file] = list, true
	}
}
