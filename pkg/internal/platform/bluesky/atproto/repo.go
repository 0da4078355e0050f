package atproto

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// An Address is where a record is kept.
type Address struct {
	Repo       string `json:"repo"`
	Collection string `json:"collection"`
	Key        string `json:"rkey"`
}

// At returns an address in the account's own repository.
func (c *Conn) At(collection, key string) Address { return Address{c.Session.DID, collection, key} }

// URI spells the address.
func (a Address) URI() string { return "at://" + a.Repo + "/" + a.Collection + "/" + a.Key }

// Own reads the URI of one of the account's own records in a collection.
func (c *Conn) Own(collection, uri string) (Address, bool) {
	key, ours := strings.CutPrefix(uri, c.At(collection, "").URI())
	return c.At(collection, key), ours && key != ""
}

// A Ref names one version of a record.
type Ref struct {
	URI string `json:"uri"`
	CID string `json:"cid"`
}

// A Record is one as it is read. Any program may have written its value.
type Record struct {
	Ref
	Value json.RawMessage
}

// Datetime spells a time for a record.
func Datetime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// TID spells the only kind of key that our records may have: 53 bits of
// microseconds and 10 of chance, in base 32.
func TID(microseconds, chance int64) string {
	bits, key := microseconds<<10|chance%1024, make([]byte, 13)
	for i := range key {
		key[i] = "234567abcdefghijklmnopqrstuvwxyz"[bits>>(60-5*i)&31]
	}
	return string(key)
}

type handle struct {
	Key string `json:"rkey"`
}

// KeyOf returns the record key in a handle from Prepare.
func KeyOf(h platform.Handle) (string, error) {
	var decoded handle
	if json.Unmarshal(h, &decoded) != nil || decoded.Key == "" {
		return "", platform.Errorf(platform.Down, "the saved Bluesky record key cannot be read")
	}
	return decoded.Key, nil
}

// Prepare makes a fresh record key.
func (c *Conn) Prepare(context.Context, post.Post, string) (platform.Handle, error) {
	var random uint32
	if err := binary.Read(c.Rand, binary.BigEndian, &random); err != nil {
		return nil, platform.Errorf(platform.Down, "cannot make a Bluesky record key: %v", err)
	}
	// Two posts with one key would pass for one post, so a coarse clock is
	// helped out with chance, and never allowed to repeat itself.
	noise := int64(random)
	c.lastKey = max(c.Clock.Now().UnixMicro()+noise>>10%1000, c.lastKey+1)
	return platform.JSON(handle{TID(c.lastKey, noise)}), nil
}

// Create writes a record, unless its key holds one: an earlier attempt's, with another time in it.
func (c *Conn) Create(ctx context.Context, at Address, value any) error {
	err := c.Swap(ctx, at, "", value)
	if !Refused(err, "InvalidSwap") {
		return err
	}
	written := strings.Contains(err.Error(), "Record was at b") // Its cid follows.
	// If it has just been deleted, another write would bring it back.
	if _, err = c.Get(ctx, at); err == nil || written && Refused(err, "RecordNotFound") {
		return nil
	}
	return platform.Idempotent.Failure("the post is already written, but cannot be read back: %v", err)
}

// Swap replaces the version that cid names or, with none, writes to a free key.
// Otherwise the server refuses with InvalidSwap.
func (c *Conn) Swap(ctx context.Context, at Address, cid string, value any) error {
	write := struct {
		Address
		Record any `json:"record"`
		// Leaving it out would overwrite.
		Swap *string `json:"swapRecord"`
	}{at, value, platform.OrNull(cid)}
	_, err := c.callRecord(ctx, c.Procedure("repo.putRecord", platform.Idempotent).WithJSON(write))
	return err
}

// Get is refused with RecordNotFound if the key is free.
func (c *Conn) Get(ctx context.Context, at Address) (Record, error) {
	return c.callRecord(ctx, c.Query("repo.getRecord", url.Values{"repo": {at.Repo}, "collection": {at.Collection}, "rkey": {at.Key}}))
}

// callRecord makes a call whose answer has to name a record.
func (c *Conn) callRecord(ctx context.Context, request platform.Request) (answer Record, err error) {
	if err = c.Do(ctx, request, &answer); err == nil && answer.URI == "" {
		return answer, request.Effect.Failure("Bluesky answered without naming the post")
	}
	return answer, err
}

// Delete takes a record that is absent for deleted.
func (c *Conn) Delete(ctx context.Context, at Address) error {
	return c.Do(ctx, c.Procedure("repo.deleteRecord", platform.Idempotent).WithJSON(at), new(struct{}))
}

// FindIn is a client's Find, for records in that collection.
func (c *Conn) FindIn(ctx context.Context, collection string, a platform.Attempt, remote func(key string) platform.Remote) (platform.Finding, error) {
	if a.Handle == nil {
		return platform.Finding{Verdict: platform.Absent, Evidence: "No record key was saved, so nothing was sent."}, nil
	}
	key, err := KeyOf(a.Handle)
	if err != nil {
		return platform.Finding{}, err
	}
	switch _, err := c.Get(ctx, c.At(collection, key)); {
	case err == nil:
		return platform.Finding{Verdict: platform.Found, Remote: remote(key), Evidence: "The record " + key + " exists."}, nil
	case Refused(err, "RecordNotFound"):
		return platform.Finding{Verdict: platform.Absent, Handle: a.Handle, Evidence: "The record " + key + " does not exist."}, nil
	default:
		return platform.Finding{}, err
	}
}

// PageSize is the most records that Page returns.
const PageSize = 100

// Page reads part of a collection, highest key first. Only an empty page is sure to be the last.
func (c *Conn) Page(ctx context.Context, collection, cursor string) (records []Record, next string, err error) {
	query := url.Values{"repo": {c.Session.DID}, "collection": {collection}, "limit": {strconv.Itoa(PageSize)}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	var page struct {
		Cursor  string
		Records []Record
	}
	switch err := c.Do(ctx, c.Query("repo.listRecords", query), &page); {
	case err != nil:
		return nil, "", err
	case page.Records == nil:
		return nil, "", platform.Harmless.Failure("Bluesky answered without a list of posts")
	case len(page.Records) == 0:
		return nil, "", nil
	}
	return page.Records, page.Cursor, nil
}
