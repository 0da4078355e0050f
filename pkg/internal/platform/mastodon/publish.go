package mastodon

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"

	"golang.org/x/text/language"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/platform"
)

// plainText is always named, or some servers apply the account's default, which may be Markdown.
const plainText = "text/plain"

type handle struct {
	Key string `json:"key"`
	// Unlistable outlasts a change of the setting: see hides.
	Unlistable bool `json:"unlistable,omitzero"`
}

// Prepare makes a random key, since Pleroma shares keys between accounts.
func (c *client) Prepare(context.Context, post.Post, string) (platform.Handle, error) {
	key := make([]byte, 16)
	if _, err := io.ReadFull(c.Rand, key); err != nil {
		return nil, platform.Errorf(platform.Down, "cannot make an idempotency key: %v", err)
	}
	return platform.JSON(handle{hex.EncodeToString(key), c.hides(c.visibility)}), nil
}

func (c *client) Publish(ctx context.Context, h platform.Handle, p post.Post) (platform.Remote, error) {
	var saved handle
	if json.Unmarshal(h, &saved) != nil || saved.Key == "" {
		return platform.Remote{}, platform.Errorf(platform.Down, "the saved idempotency key cannot be read")
	}
	visibility, err := c.visibilityOf(ctx, p)
	if err != nil {
		return platform.Remote{}, err
	}
	media, err := c.mediaIDs(ctx, p)
	if err != nil {
		return platform.Remote{}, err
	}
	body := struct {
		Status      string   `json:"status"`
		Visibility  string   `json:"visibility,omitempty"`
		Language    string   `json:"language,omitempty"`
		Warning     string   `json:"spoiler_text,omitempty"`
		Parent      string   `json:"in_reply_to_id,omitempty"`
		MediaIDs    []string `json:"media_ids,omitempty"`
		ContentType string   `json:"content_type"`
	}{p.Body, visibility, c.language(p.Language), p.Warning, p.Reply.Parent, media, plainText}
	resp, err := c.send(ctx, platform.Post(c.URL+"/api/v1/statuses", platform.Once).WithJSON(body).With("Idempotency-Key", saved.Key))
	if err != nil {
		return platform.Remote{}, err
	}

	var created status
	switch {
	case resp.OK() && resp.Decode(&created) && created.ID != "":
		c.staged = uploads{} // If the key was a repeat, the status has the first try's, and these are swept away.
		return created.remote(), nil
	case resp.Status == http.StatusNotFound && resp.Reason() == "Record not found":
		// The key names a post that its author has since deleted. It was
		// published, and must not come back.
		return platform.Remote{}, nil
	case !resp.OK() && resp.Header.Get("Idempotent-Replayed") == "true":
		// Pleroma would give this answer for hours, whatever was sent with the key.
		err := platform.Errorf(platform.Down, "%s repeated its earlier answer %d, so the post needs a new idempotency key", c.host, resp.Status)
		return platform.Remote{}, err.WithSpentHandle()
	case resp.Status == http.StatusNotFound && resp.Reason() != "" && p.Reply.Parent != "":
		return platform.Remote{}, platform.ParentDeleted("on " + c.host)
	}
	return platform.Remote{}, c.classify(resp, platform.Once, "write:statuses")
}

// language turns en_US into en, and anything that is no language into nothing.
// Only Chinese keeps its region, and not for Akkoma, which would refuse the post.
func (c *client) language(name string) string {
	tag, err := language.Raw.Parse(name)
	base, confidence := tag.Base()
	if err != nil || confidence != language.Exact {
		return ""
	}
	region, _ := tag.Region() // A script implies one.
	switch code := base.String(); {
	case pleroma.MatchString(c.instance.software()):
	case code == "yue":
		return "zh-YUE"
	case code == "zh" && tag.String() != code:
		return cmp.Or(chinese[region.String()], code)
	}
	return base.String()
}

// chinese gives a region the nearest code that Mastodon knows.
var chinese = map[string]string{"CN": "zh-CN", "SG": "zh-CN", "TW": "zh-TW", "HK": "zh-HK", "MO": "zh-HK"}
