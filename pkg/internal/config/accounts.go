package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/phrase"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// An Account is one name in the settings. It is on if it has its Secret.
type Account struct {
	Name     string
	Platform *platform.Profile
	platform.Account
	DailyLimit int
	// BacklogPerDay is nil if the backlog has no allowance of its own.
	BacklogPerDay *int
	// Delay is how long an article has to have been out before the account gets it.
	Delay    time.Duration
	Template string
	// Shared reports that the config file, which every workflow reads, describes
	// it. A run that lacks its secret then simply is not the one that posts.
	Shared bool
	// Err says why the account cannot be used although it has its secret.
	Err error

	// secretEnv reports that the config file names the secret's variable.
	secretEnv bool
}

// On reports whether this run has the account's secret.
func (a Account) On() bool { return a.Secret != "" }

// MailingList names the list to which the account mails new articles, if any.
func (a Account) MailingList() string { return a.Fields[a.Platform.MailField] }

// TakesInput reports whether the secret is one of the Action's inputs, as
// opposed to a variable that the config file names.
func (a Account) TakesInput() bool {
	return a.Name == a.Platform.Name && (!a.secretEnv || a.SecretName == SecretVariable(a.Platform))
}

// SecretVariable returns the environment variable that turns the platform's own account on.
func SecretVariable(p *platform.Profile) string { return Variable(p, p.Secret.Name) }

// MissingSecret is the fault of an account that is described but not On.
func (a Account) MissingSecret() error {
	setting := "the environment variable " + a.SecretName
	if a.TakesInput() {
		setting = fmt.Sprintf("%s (%s)", a.Platform.SecretInput(), a.SecretName)
	}
	return platform.Errorf(platform.Dead, "%s is not set, although the account's other settings are", setting).
		WithFix("Pass it from a repository secret, or remove the other settings. %s", a.Platform.Secret.Help)
}

// Account returns the account of that name.
func (c *Config) Account(name string) (Account, bool) {
	i := slices.IndexFunc(c.Accounts, func(a Account) bool { return a.Name == name })
	if i < 0 {
		return Account{}, false
	}
	return c.Accounts[i], true
}

// AccountNames returns the names that a setting or an article may use: this
// run's accounts, and the platforms' own, which another workflow may have.
func (c *Config) AccountNames() []string {
	names := c.Platforms.Names()
	for _, a := range c.Accounts {
		if !slices.Contains(names, a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// EveryAccount returns an account for each of AccountNames. One that is not among
// Accounts has no secret.
func (c *Config) EveryAccount() []Account {
	var accounts []Account
	all := slices.Concat(c.Accounts, c.dormant)
	for _, name := range c.AccountNames() {
		if i := slices.IndexFunc(all, func(a Account) bool { return a.Name == name }); i >= 0 {
			accounts = append(accounts, all[i])
		}
	}
	return accounts
}

// Likely returns the accounts to reckon with where no secret says which are in use:
// every one, less those of optional platforms that neither the settings nor also mention.
func (c *Config) Likely(also ...string) []Account {
	return slices.DeleteFunc(c.EveryAccount(), func(a Account) bool {
		_, described := c.Account(a.Name)
		return a.Platform.Optional && !described && !slices.Contains(slices.Concat(c.Only, c.ReleaseArticles, also), a.Name)
	})
}

// Sending returns the accounts that this run has the secret of, and may send to.
func (c *Config) Sending() []Account {
	return slices.DeleteFunc(slices.Clone(c.Accounts), func(a Account) bool { return !a.On() || !c.Sends(a.Name) })
}

// ExampleInput returns a secret's input to suggest to someone who has no account,
// on a platform with a property such as (*platform.Profile).Announces.
func (c *Config) ExampleInput(has func(*platform.Profile) bool) string {
	return c.Platforms.Where(has).Simplest().SecretInput()
}

// Sends reports whether this run may send to the account. A companion goes with its host.
func (c *Config) Sends(account string) bool {
	return len(c.Only) == 0 || slices.Contains(c.Only, account) || slices.Contains(c.Only, c.hostOf(account))
}

// checkAddress tidies the address that the secret will be sent to, if the
// platform has a field for one.
func (a Account) checkAddress() error {
	given, ok := a.Fields["url"]
	if !ok {
		return nil
	}
	for _, f := range a.Platform.Fields {
		if f.Name == "url" && f.Tidy != nil {
			given = f.Tidy(given)
		}
	}
	address, err := platform.APIAddress(given)
	if err != nil {
		return platform.Errorf(platform.Dead, "%s: %v", a.fieldName("url"), err).WithFix("Correct the setting.")
	}
	a.Fields["url"] = address
	return nil
}

func (a Account) fieldName(field string) string {
	if a.Name == a.Platform.Name {
		return a.Name + "-" + field
	}
	return "accounts." + a.Name + "." + field
}

// AccountKeys are the keys that an account of any platform takes in the file.
var AccountKeys = []string{"platform", "secret-env", "daily-limit", "backlog-per-day", "delay", "authors", "template"}

var (
	// AccountName is strict, as a name is part of job ids, file names and triage commands.
	AccountName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	// VariableName is what secret-env takes.
	VariableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// A declaration is an entry under accounts in the config file.
type declaration struct {
	name    string
	profile *platform.Profile
	values  map[string]value
}

func (l *loader) declare(account entry) {
	d := declaration{name: account.key, values: map[string]value{}}
	entries := l.entries(account.node, "account "+account.key)
	for _, e := range entries {
		l.keep(d.values, e)
	}
	platformName := cmp.Or(strings.ToLower(d.values["platform"].text), d.name)
	namesake, taken := l.Platforms.Named(d.name)
	var known bool
	d.profile, known = l.Platforms.Named(platformName)
	var err error
	switch {
	case !AccountName.MatchString(d.name):
		err = fmt.Errorf("%q cannot name an account; use lower-case letters, digits and dashes", d.name)
	case d.name == "manual":
		err = errors.New("the name manual is reserved for the drafts that you post by hand; choose another")
	case !known && d.values["platform"].text == "":
		err = fmt.Errorf("account %s needs a platform: %w", d.name, suggest.Unknown("platform", platformName, l.Platforms.Names()))
	case !known:
		err = suggest.Unknown("platform", platformName, l.Platforms.Names())
	case d.profile.Companion != nil:
		err = fmt.Errorf("%s is no account of its own; write \"%s: true\" under the %s account that is to have it", d.profile.Title, d.profile.Name, d.profile.Companion.Host.Title)
	case taken && !namesake.Optional && platformName != d.name:
		err = fmt.Errorf("the name %s belongs to that platform; give this %s account another", d.name, platformName)
	case platformName != d.name && d.values["secret-env"].text == "":
		err = fmt.Errorf("account %s needs secret-env, the name of the environment variable that holds its %s", d.name, d.profile.Secret.Name)
	case d.values["secret-env"].text != "" && !VariableName.MatchString(d.values["secret-env"].text):
		// The value is not quoted, as it may be the secret itself.
		err = fmt.Errorf("account %s: secret-env takes the name of an environment variable, such as %s", d.name, EnvName(d.name+"-"+d.profile.Secret.Name))
	}
	if err != nil {
		l.fail(account.line, err)
		return
	}
	keys := slices.Concat(AccountKeys, l.Platforms.Companions(d.profile).Names())
	for _, f := range d.profile.Fields {
		keys = append(keys, f.Name)
	}
	for _, e := range entries {
		switch {
		case e.key == "authors":
			l.readAuthors(d, e)
		case e.key == d.profile.Secret.Name:
			l.fail(e.line, fmt.Errorf("%s is a secret, and this file is not; revoke it, and name a variable in secret-env", e.key))
		case !slices.Contains(keys, e.key):
			l.fail(e.line, suggest.Unknown("key", e.key, keys))
		}
	}
	l.declared = append(l.declared, d)
}

// readAuthors takes a list's members as they are, since a name may hold a comma.
func (l *loader) readAuthors(d declaration, e entry) {
	authors := lines(d.values[e.key].text)
	if e.node.Kind != yaml.SequenceNode {
		authors = split(d.values[e.key].text, ",\n")
	} else if len(e.node.Content) == 0 {
		l.fail(e.line, errors.New("authors is an empty list; name someone, or remove it so that the account takes everyone's articles"))
	}
	if l.config.Site.Authors == nil {
		l.config.Site.Authors = map[string][]string{}
	}
	l.config.Site.Authors[d.name] = authors
}

// loadAccounts makes each platform's own account, and then the named ones.
func (l *loader) loadAccounts() {
	for _, profile := range l.Platforms {
		if profile.Companion != nil {
			continue // Its host brings it.
		}
		d := declaration{name: profile.Name, profile: profile, values: map[string]value{}}
		if i := slices.IndexFunc(l.declared, func(d declaration) bool { return d.name == profile.Name }); i >= 0 {
			d = l.declared[i]
		}
		if d.profile != profile {
			l.refuseNamesake(d, profile)
			continue
		}
		for _, f := range append([]platform.Field{profile.Secret}, profile.Fields...) {
			if v, ok := l.values[profile.Name+"-"+f.Name]; ok {
				d.values[f.Name] = v
			}
		}
		l.loadAccount(d)
	}
	for _, d := range l.declared {
		if d.name != d.profile.Name {
			l.loadAccount(d)
		}
	}
}

// refuseNamesake finds fault with a setting that would turn on a platform's own account,
// whose name the user has given to d.
func (l *loader) refuseNamesake(d declaration, p *platform.Profile) {
	name := p.Name + "-" + cmp.Or(p.Switch, p.Secret.Name)
	if v, given := l.values[name]; given {
		l.blame(name, v, fmt.Errorf("the account %s is on %s; for one on %s, add another name under accounts, with \"platform: %s\"", d.name, d.profile.Title, p.Title, p.Name))
	}
}

// secretOf returns the secret that d has from an input or its variable, and what to call it.
func (l *loader) secretOf(d declaration) (secret, name string) {
	if d.name != d.profile.Name {
		return "", ""
	}
	input, _ := l.config.Settings.Named(d.profile.SecretInput())
	if _, given := d.values[d.profile.Switch]; d.profile.Switch == "" || given {
		secret = d.values[d.profile.Secret.Name].text
	}
	return secret, input.Env[0]
}

func (l *loader) loadAccount(d declaration) {
	a := Account{Name: d.name, Platform: d.profile, DailyLimit: l.config.DailyLimit, BacklogPerDay: l.config.BacklogPerDay, Template: l.config.Template}
	a.Secret, a.SecretName = l.secretOf(d)
	if env, ok := d.values["secret-env"]; ok {
		secret := strings.TrimSpace(l.Getenv(env.text))
		l.config.Secrets = append(l.config.Secrets, secret)
		if a.Secret == "" {
			a.Secret, a.SecretName, a.Shared, a.secretEnv = secret, env.text, true, true
		}
	}
	l.apply(d.values, "daily-limit", parsed(&a.DailyLimit, parseCount))
	l.apply(d.values, "backlog-per-day", parsed(&a.BacklogPerDay, parseAllowance))
	l.apply(d.values, "delay", parsed(&a.Delay, parseDelay))
	l.apply(d.values, "template", template(&a.Template))

	described := a.Shared
	a.Fields = map[string]string{}
	var missing, helps []string
	for _, f := range d.profile.Fields {
		v, given := d.values[f.Name]
		a.Fields[f.Name] = cmp.Or(v.text, f.Default)
		// Replacing a default, such as an API's address, does not ask for an account.
		if given && f.Default == "" {
			described, a.Shared = true, a.Shared || v.origin == ""
		}
		if (f.Required || f.Name == d.profile.Switch) && !given {
			missing, helps = append(missing, a.fieldName(f.Name)), append(helps, f.Help)
		}
	}
	if verb, them := "is", "it"; len(missing) > 0 {
		if len(missing) > 1 {
			verb, them = "are", "them"
		}
		a.Err = platform.Errorf(platform.Dead, "%s %s not set, although %s is", phrase.List(missing, "and"), verb, a.SecretName).WithFix("Set %s. %s", them, strings.Join(helps, " "))
	}
	a.Err = cmp.Or(a.Err, a.checkAddress())
	if described || a.On() {
		l.config.Accounts = append(l.config.Accounts, a)
	} else {
		l.config.dormant = append(l.config.dormant, a)
	}
	l.loadCompanions(a, d)
}

// A mention is a list of accounts in some setting.
type mention struct {
	setting string
	names   []string
	at      value
}

func (l *loader) checkAccountNames() {
	known := l.config.AccountNames()
	for _, m := range append(l.mentions,
		mention{"only", l.config.Only, l.values["only"]},
		mention{"release-articles", l.config.ReleaseArticles, l.values["release-articles"]},
	) {
		for _, name := range m.names {
			if !slices.Contains(known, name) {
				l.blame(m.setting, m.at, suggest.Unknown("account", name, known))
			}
		}
	}
	for _, name := range l.config.ReleaseArticles {
		profile, _ := l.Platforms.Named(name)
		if a, ok := l.config.Account(name); ok {
			profile = a.Platform
		}
		if profile != nil && profile.Companion != nil {
			l.blame("release-articles", l.values["release-articles"], fmt.Errorf("%s describes pages of your site, and a release has none; remove it", name))
		} else if profile != nil && !profile.TakesArticles() {
			l.blame("release-articles", l.values["release-articles"], fmt.Errorf("%s takes announcements, not articles, and hears of releases anyway; remove it", name))
		}
	}
}
