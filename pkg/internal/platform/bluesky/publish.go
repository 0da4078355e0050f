package bluesky

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

type handle struct {
	Key string `json:"rkey"`
}

func keyOf(h platform.Handle) (string, error) {
	var decoded handle
	if json.Unmarshal(h, &decoded) != nil || decoded.Key == "" {
		return "", platform.Errorf(platform.Down, "the saved Bluesky record key cannot be read")
	}
	return decoded.Key, nil
}

// Prepare makes a TID, the only kind of key that a post may have: 53 bits of
// microseconds and 10 random ones, in base 32.
func (c *client) Prepare(context.Context, post.Post, string) (platform.Handle, error) {
	var random uint32
	if err := binary.Read(c.Rand, binary.BigEndian, &random); err != nil {
		return nil, platform.Errorf(platform.Down, "cannot make a Bluesky record key: %v", err)
	}
	// Two posts with one key would pass for one post, so a coarse clock is
	// helped out with chance, and never allowed to repeat itself.
	noise := int64(random)
	c.lastKey = max(c.Clock.Now().UnixMicro()+noise>>10%1000, c.lastKey+1)
	bits := c.lastKey<<10 | noise%1024
	key := make([]byte, 13)
	for i := range key {
		key[i] = "234567abcdefghijklmnopqrstuvwxyz"[bits>>(60-5*i)&31]
	}
	return platform.JSON(handle{string(key)}), nil
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	key, err := keyOf(h)
	if err != nil {
		return platform.Remote{}, err
	}
	err = c.putWithBlobs(ctx, key, p)
	// The key holds a record with another time in it: an earlier attempt's.
	if refused(err, "InvalidSwap") {
		written := strings.Contains(err.Error(), "Record was at b") // Its cid follows.
		_, err = c.get(ctx, key)
		if written && refused(err, "RecordNotFound") {
			err = nil // It has just been deleted, and another write would bring it back.
		} else if err != nil {
			err = platform.Idempotent.Failure("the post is already written, but cannot be read back: %v", err)
		}
	}
	if err != nil {
		return platform.Remote{}, err
	}
	return c.remote(key), nil
}

// putWithBlobs uploads p's pictures again if the server has swept one away.
func (c *client) putWithBlobs(ctx context.Context, key string, p post.Post) error {
	err := c.putWithThumbnail(ctx, key, p)
	if len(p.Pictures) > 0 && refused(err, "BlobNotFound") {
		clear(c.pictures)
		return c.put(ctx, key, p, nil)
	}
	return err
}

// putWithThumbnail does not let the picture cost the post. One that the server
// has swept away is uploaded again, and one that it will not take is left out.
func (c *client) putWithThumbnail(ctx context.Context, key string, p post.Post) error {
	thumb := c.thumbnails[coverOf(p)]
	if thumb == nil {
		return c.put(ctx, key, p, nil)
	}
	err := c.put(ctx, key, p, thumb.blob)
	if refused(err, "BlobNotFound") && c.upload(ctx, thumb) == nil {
		err = c.put(ctx, key, p, thumb.blob)
	}
	if platform.HasClass(err, platform.Invalid) && strings.Contains(strings.ToLower(err.Error()), "blob") {
		return c.put(ctx, key, p, nil)
	}
	return err
}

// An address is where a post's record is kept.
type address struct {
	Repo       string `json:"repo"`
	Collection string `json:"collection"`
	Key        string `json:"rkey"`
}

func (c *client) address(key string) address { return address{c.session.DID, collection, key} }

func (c *client) put(ctx context.Context, key string, p post.Post, thumb json.RawMessage) error {
	answers, err := c.replyTo(ctx, p.Reply)
	if err != nil {
		return err
	}
	images, err := c.attach(ctx, p.Pictures)
	if err != nil {
		return err
	}
	r := newRecord(p, c.mentions, thumb, c.Clock.Now())
	if r.Reply = answers; images != nil {
		r.Embed = &embed{Type: "app.bsky.embed.images", Images: images}
	}
	write := struct {
		address
		Record record `json:"record"`
		// Null means "only if the key is free". Leaving it out would overwrite.
		Swap *string `json:"swapRecord"`
	}{c.address(key), r, nil}
	_, err = c.callRecord(ctx, c.procedure("repo.putRecord", platform.Idempotent).WithJSON(write))
	return err
}

// get returns no error if the key holds a post.
func (c *client) get(ctx context.Context, key string) (ref, error) {
	return c.callRecord(ctx, c.query("repo.getRecord", url.Values{"repo": {c.session.DID}, "collection": {collection}, "rkey": {key}}))
}

// callRecord makes a call whose answer has to name a record.
func (c *client) callRecord(ctx context.Context, request platform.Request) (answer ref, err error) {
	if err = c.do(ctx, request, &answer); err == nil && answer.URI == "" {
		return answer, request.Effect.Failure("Bluesky answered without naming the post")
	}
	return answer, err
}

// remote names the author by DID, which outlives a change of handle.
func (c *client) remote(key string) platform.Remote {
	return platform.Remote{
		ID:  "at://" + c.session.DID + "/" + collection + "/" + key,
		URL: "https://bsky.app/profile/" + c.session.DID + "/post/" + key,
	}
}

func (c *client) Find(ctx context.Context, a platform.Attempt) (platform.Finding, error) {
	if a.Handle == nil {
		return platform.Finding{Verdict: platform.Absent, Evidence: "No record key was saved, so nothing was sent."}, nil
	}
	key, err := keyOf(a.Handle)
	if err != nil {
		return platform.Finding{}, err
	}
	switch _, err := c.get(ctx, key); {
	case err == nil:
		return platform.Finding{Verdict: platform.Found, Remote: c.remote(key), Evidence: "The record " + key + " exists."}, nil
	case refused(err, "RecordNotFound"):
		return platform.Finding{Verdict: platform.Absent, Handle: a.Handle, Evidence: "The record " + key + " does not exist."}, nil
	default:
		return platform.Finding{}, err
	}
}

const pageSize = 100

func (c *client) List(ctx context.Context, since time.Time) ([]platform.Existing, error) {
	return platform.Listed(c.list(ctx, since))
}

// list reads the account's repository, where reposts are a collection apart.
// Keys and dates need not agree, so it stops only after a page that is all old.
func (c *client) list(ctx context.Context, since time.Time) (l platform.Listing, err error) {
	query := url.Values{"repo": {c.session.DID}, "collection": {collection}, "limit": {strconv.Itoa(pageSize)}}
	for range platform.MostListed / pageSize {
		var page struct {
			Cursor  string
			Records []listed
		}
		if err := c.do(ctx, c.query("repo.listRecords", query), &page); err != nil {
			return l, err
		}
		if page.Records == nil {
			return l, platform.Harmless.Failure("Bluesky answered without a list of posts")
		}
		var newest time.Time
		for _, s := range page.Records {
			e := c.existing(s)
			if l.Posts = append(l.Posts, e); e.Published.After(newest) {
				newest = e.Published
			}
		}
		l.Reaches, l.Complete = newest, page.Cursor == "" || len(page.Records) == 0 || newest.Before(since)
		if l.Complete || page.Cursor == query.Get("cursor") {
			break
		}
		query.Set("cursor", page.Cursor)
	}
	return l, nil
}

type listed struct {
	URI   string
	Value json.RawMessage
}

func (c *client) existing(item listed) platform.Existing {
	e := platform.Existing{Remote: c.remote(path.Base(item.URI))}
	// Any program can write a record. What can be read of an odd one is enough.
	var r record
	_ = json.Unmarshal(item.Value, &r)
	e.Published, _ = time.Parse(time.RFC3339, r.CreatedAt)
	e.Post.Body, e.Links = r.read()
	if r.Reply != nil {
		e.Parent = r.Reply.Parent.URI
	}
	return e
}
