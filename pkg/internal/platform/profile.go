package platform

import (
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/org/omni-publish/pkg/internal/clock"
	"github.com/org/omni-publish/pkg/internal/content/post"
)

// A Profile describes a platform to the rest of the program.
type Profile struct {
	// Name is the platform's name in settings ("devto"); Title is for people ("dev.to").
	Name, Title string
	// Secret is the field that turns an account on. Fields are its other settings.
	Secret Field
	Fields []Field
	// A platform takes articles or announcements. The other one is nil.
	Articles      *Articles
	Announcements *Announcements
	// Settle is how long after a claim's end a request may still take effect.
	Settle time.Duration
	// LocalHandle reports that Prepare makes no request, so that the handle can
	// be saved with the claim.
	LocalHandle bool
	// Renews reports that its clients are Renewers, and so have use for state-key.
	Renews bool
	// RefreshEvery is how often the credential is renewed even with nothing to
	// post, and TokenLife how long it lasts otherwise. Zero means no need.
	RefreshEvery, TokenLife time.Duration
	// New makes a client without making a request. A credential of the wrong
	// shape is a Dead error.
	New func(Account, Env) (Client, error)
}

// Announcements says what a platform takes as an announcement.
type Announcements struct {
	// Measure holds until the server states its own: see Measurer.
	Measure post.Measure
}

// TakesArticles reports whether the platform gets articles whole.
func (p *Profile) TakesArticles() bool { return p.Articles != nil }

// Announces reports whether the platform gets short posts that point to articles.
func (p *Profile) Announces() bool { return p.Announcements != nil }

// A List is the platforms that the program knows, in the order in which they are shown.
type List []*Profile

// Named returns the platform of that name.
func (l List) Named(name string) (*Profile, bool) {
	i := slices.IndexFunc(l, func(p *Profile) bool { return p.Name == name })
	if i < 0 {
		return nil, false
	}
	return l[i], true
}

// Names returns the platforms' names.
func (l List) Names() []string {
	names := make([]string, len(l))
	for i, p := range l {
		names[i] = p.Name
	}
	return names
}

// A Field is one setting of an account. For the platform's default account the
// field "api-key" is the input "devto-api-key" and the variable DEVTO_API_KEY.
type Field struct {
	Name     string
	Default  string
	Required bool
	// Help is one sentence. A secret's says where to get it.
	Help string
	// Aliases are the environment variables that other tools use for it.
	Aliases []string
}

// An Account is the settings of one client.
type Account struct {
	// SecretName is what to call the secret in a message, such as DEVTO_API_KEY.
	SecretName string
	Secret     string
	// Fields holds a value for each of Profile.Fields, defaults applied. The field
	// "url" has been checked to be https or loopback, and has no final slash.
	Fields map[string]string
}

// Env is the outside world as a client sees it.
type Env struct {
	HTTP  *HTTP
	Clock clock.Clock
	Rand  io.Reader
	// Files is the repository, for reading images.
	Files fs.FS
	// Settle is Profile.Settle, or the user's replacement for it.
	Settle time.Duration
	// Conceal keeps a token that the client has obtained out of all output.
	Conceal func(secret string)
}
