package platform

import (
	"io"
	"io/fs"
	"slices"
	"strings"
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
	// Optional marks a platform that nobody meets without asking for it. Its variables
	// begin with OMNI_PUBLISH_, a user's account of another platform may have its name,
	// and preview, rehearse and init leave it out until it is set up or named.
	Optional bool
	// Switch names the field that turns an account on instead, where the secret has another use too.
	Switch string
	// MailField names the field that has an account mail new articles to a list. Its clients are Mailers.
	MailField string
	// A platform takes articles or announcements. The other one is nil.
	Articles      *Articles
	Announcements *Announcements
	// Companion is set if it takes them only as records, in another platform's accounts.
	Companion *Companion
	// ExampleURL is the address of a made-up post, for the help.
	ExampleURL string
	// NumericIDs reports that a post's id is a number.
	NumericIDs bool
	// Tools, Layout and Export serve authors who post there already. Each is optional.
	Tools  Tools
	Layout *Layout
	Export *Export
	// Settle is how long after a claim's end a request may still take effect.
	Settle time.Duration
	// ReadLag is for how long after a write a Reader may still show the text before it.
	ReadLag time.Duration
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
	// NewSender takes New's place on a platform that is SendOnly.
	NewSender func(Account, Env) (Sender, error)
}

// SendOnly reports that the platform's posts cannot be read, so that each is sent at most once.
func (p *Profile) SendOnly() bool { return p.NewSender != nil }

// Connect calls New or NewSender.
func (p *Profile) Connect(a Account, env Env) (Sender, error) {
	if p.SendOnly() {
		return p.NewSender(a, env)
	}
	return p.New(a, env)
}

// Announcements says what a platform takes as an announcement.
type Announcements struct {
	// Measure holds until the server states its own: see Measurer.
	Measure post.Measure
	// PostPath is how the path in a post's address begins, such as "/@".
	PostPath string
	// Edits reports that its clients are Updaters.
	Edits bool
	// Permanent reports that its clients are no Removers.
	Permanent bool
	// TextOnly reports that it takes neither replies nor pictures. A thread's parts make one post.
	TextOnly bool
	// Warns reports that it has content warnings, which count towards the length.
	Warns bool
	// FetchesPictures reports that it takes no upload, so that a picture needs a public address.
	FetchesPictures bool
	// CheckPicture, if set, judges a picture that cannot be fitted. data is nil if the file is not at hand.
	CheckPicture func(p post.Picture, data []byte) (warning string, err error)
	// Show is for a client that changes the text or makes the card itself. It
	// returns what that client would send, and makes no request.
	Show func(p post.Post, files fs.FS) Shown
}

// TakesArticles reports whether the platform gets articles whole.
func (p *Profile) TakesArticles() bool { return p.Articles != nil }

// Announces reports whether the platform gets short posts that point to articles.
func (p *Profile) Announces() bool { return p.Announcements != nil }

// Exports reports whether the platform gives its posts back whole.
func (p *Profile) Exports() bool { return p.Export != nil }

// SecretInput returns the input that turns the platform's own account on.
func (p *Profile) SecretInput() string {
	if p.Companion != nil {
		return p.Companion.Host.SecretInput()
	}
	return p.Name + "-" + p.Secret.Name
}

// IDKey returns the front matter key in which an author can give a post's id.
func (p *Profile) IDKey() string { return p.Name + "_id" }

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
	// Tidy, if set, takes from a url what people paste with it, such as the path of a dashboard.
	Tidy func(string) string
}

// An Account is the settings of one client.
type Account struct {
	// SecretName is what to call the secret in a message, such as DEVTO_API_KEY.
	SecretName string
	Secret     string
	// Fields holds a value for each of Profile.Fields, defaults applied. A field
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

// A Base is what every client keeps of its account and its surroundings.
type Base struct {
	Env
	URL, Secret, SecretName string
	secretFix               string
}

// NewBase trims the secret. secretFix tells a person how to get a new one, up to
// the place for its name: "Make a key and save it as".
func NewBase(a Account, env Env, secretFix string) Base {
	return Base{env, a.Fields["url"], strings.TrimSpace(a.Secret), a.SecretName, secretFix}
}

// BadSecret is the error that only a new secret can cure.
func (b Base) BadSecret(format string, args ...any) *Error {
	return Errorf(Dead, format, args...).WithFix("%s %s.", b.secretFix, b.SecretName)
}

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

// Where returns the platforms that have a property, such as (*Profile).Announces.
func (l List) Where(has func(*Profile) bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(p *Profile) bool { return !has(p) })
}

// Names returns the platforms' names.
func (l List) Names() []string { return l.Each(func(p *Profile) string { return p.Name }) }

// Titles returns the platforms' titles.
func (l List) Titles() []string { return l.Each(func(p *Profile) string { return p.Title }) }

// Each returns a text for each platform.
func (l List) Each(text func(*Profile) string) []string {
	texts := make([]string, len(l))
	for i, p := range l {
		texts[i] = text(p)
	}
	return texts
}

// First returns the platform that an example in a message names. An empty list
// gives a placeholder.
func (l List) First() *Profile {
	if len(l) == 0 {
		return &Profile{Name: "platform", Secret: Field{Name: "secret"}}
	}
	return l[0]
}

// Simplest returns the platform to suggest to someone who has no account: the
// first that needs no state-key, if there is one.
func (l List) Simplest() *Profile {
	return append(l.Where(func(p *Profile) bool { return !p.Renews }), l...).First()
}

// OneOfEach returns the names of the first platform that takes articles and the
// first that takes announcements, for an example of a list of accounts.
func (l List) OneOfEach() []string {
	return []string{l.Where((*Profile).TakesArticles).First().Name, l.Where((*Profile).Announces).First().Name}
}
