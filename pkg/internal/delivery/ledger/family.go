package ledger

import (
	"slices"
	"time"
)

// Each part of a thread and each reshare is an item of its own, so that it is claimed,
// found again, corrected and taken back as any post is.

// Origin returns the article or line from which the item stems, which may be itself.
func (s *State) Origin(item Item) Item {
	for item.Parent != "" {
		item, _ = s.Item(item.Parent)
	}
	return item
}

// Thread returns the item and the replies that follow it.
func (s *State) Thread(item Item) []Item {
	parts := []Item{item}
	for item.Next != "" {
		item, _ = s.Item(item.Next)
		parts = append(parts, item)
	}
	return parts
}

// Family returns the item's thread, and then that of each of its reshares.
func (s *State) Family(item Item) []Item {
	family := s.Thread(item)
	for _, id := range item.Reshares {
		reshare, _ := s.Item(id)
		family = append(family, s.Thread(reshare)...)
	}
	return family
}

// Answered returns the posts that a reply follows on the account: the thread's first, and the latest.
func (s *State) Answered(reply Item, account string) (root, parent Post) {
	for part := reply; part.Kind == Reply; {
		part, _ = s.Item(part.Parent)
		job, _ := s.Job(JobID{account, part.ID})
		if root = job.post; part.ID == reply.Parent {
			parent = job.post
		}
	}
	return root, parent
}

// AwaitsPart reports a reply that joins the queue once the part before it is out.
func (p parts) AwaitsPart() bool { return p.standing.Reason.Code == AfterPart }

// continueThread queues the reply to a part that has just gone out. That is what keeps a thread in order.
func (tx *Tx) continueThread(now time.Time, part Item, account string) {
	if reply, _ := tx.Job(JobID{account, part.Next}); reply.AwaitsPart() {
		reply.Enqueue(now)
		tx.PutJob(reply)
	}
}

// linked reports whether the item at that position comes after its parent and before
// its children, as it was added. No walk of the family can then go round in a circle.
func (s *State) linked(i int) bool {
	item := s.items[i]
	if parent, known := s.position[item.Parent]; item.Parent != "" && (!known || parent >= i) {
		return false
	}
	later := func(id string) bool { return s.position[id] > i }
	return (item.Next == "" || later(item.Next)) && !slices.ContainsFunc(item.Reshares, func(id string) bool { return !later(id) })
}

// FirstCopy returns the address of a public copy of the article, for want of its own.
func (s *State) FirstCopy(item Item) string {
	first := ""
	for _, account := range s.accounts {
		job, _ := s.Job(JobID{account.Name, item.ID})
		if url := job.post.Remote.URL; account.TakesCopies() && job.Live() && (first == "" || url == item.FirstURL) {
			first = url
		}
	}
	return first
}
