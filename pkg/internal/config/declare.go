package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// AccountKeys are the keys that an account of any platform takes in the file.
var AccountKeys = []string{"platform", "secret-env", "daily-limit", "template"}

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
		if v := l.value(e); v.text != "" {
			d.values[e.key] = v
		}
	}
	platformName := cmp.Or(strings.ToLower(d.values["platform"].text), d.name)
	_, builtIn := l.Platforms.Named(d.name)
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
	case builtIn && platformName != d.name:
		err = fmt.Errorf("the name %s belongs to that platform; give this %s account another", d.name, platformName)
	case !builtIn && d.values["secret-env"].text == "":
		err = fmt.Errorf("account %s needs secret-env, the name of the environment variable that holds its %s", d.name, d.profile.Secret.Name)
	case d.values["secret-env"].text != "" && !VariableName.MatchString(d.values["secret-env"].text):
		// The value is not quoted, as it may be the secret itself.
		err = fmt.Errorf("account %s: secret-env takes the name of an environment variable, such as %s", d.name, EnvName(d.name+"-"+d.profile.Secret.Name))
	}
	if err != nil {
		l.fail(account.line, err)
		return
	}
	keys := slices.Clone(AccountKeys)
	for _, f := range d.profile.Fields {
		keys = append(keys, f.Name)
	}
	for _, e := range entries {
		if e.key == d.profile.Secret.Name {
			l.fail(e.line, fmt.Errorf("%s is a secret, and this file is not; revoke it, and name a variable in secret-env", e.key))
		} else if !slices.Contains(keys, e.key) {
			l.fail(e.line, suggest.Unknown("key", e.key, keys))
		}
	}
	l.declared = append(l.declared, d)
}

// loadAccounts makes each platform's own account, and then the named ones.
func (l *loader) loadAccounts() {
	for _, profile := range l.Platforms {
		d := declaration{name: profile.Name, profile: profile, values: map[string]value{}}
		if i := slices.IndexFunc(l.declared, func(d declaration) bool { return d.name == profile.Name }); i >= 0 {
			d = l.declared[i]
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

func (l *loader) loadAccount(d declaration) {
	a := Account{Name: d.name, Platform: d.profile, DailyLimit: l.config.DailyLimit, Template: cmp.Or(d.values["template"].text, l.config.Template)}
	a.Secret, a.SecretName = d.values[d.profile.Secret.Name].text, EnvName(d.name+"-"+d.profile.Secret.Name)
	if env, ok := d.values["secret-env"]; ok {
		secret := strings.TrimSpace(l.Getenv(env.text))
		l.config.Secrets = append(l.config.Secrets, secret)
		if a.Secret == "" {
			a.Secret, a.SecretName, a.Shared = secret, env.text, true
		}
	}
	if limit, ok := d.values["daily-limit"]; ok {
		if n, err := parseCount(limit.text); err == nil {
			a.DailyLimit = n
		} else {
			l.blame("daily-limit", limit, err)
		}
	}
	if template, ok := d.values["template"]; ok {
		if err := compose.Check(template.text); err != nil {
			l.blame("template", template, err)
		}
	}

	described := a.Shared
	a.Fields = map[string]string{}
	for _, f := range d.profile.Fields {
		v, given := d.values[f.Name]
		a.Fields[f.Name] = cmp.Or(v.text, f.Default)
		// Replacing a default, such as an API's address, does not ask for an account.
		if given && f.Default == "" {
			described, a.Shared = true, a.Shared || v.origin == ""
		}
		if f.Required && !given {
			a.Err = platform.Errorf(platform.Dead, "%s is not set, although %s is", a.fieldName(f.Name), a.SecretName).WithFix("Set it. %s", f.Help)
		}
	}
	a.Err = cmp.Or(a.Err, a.checkAddress())
	if described || a.On() {
		l.config.Accounts = append(l.config.Accounts, a)
	}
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
		if profile != nil && !profile.TakesArticles() {
			l.blame("release-articles", l.values["release-articles"], fmt.Errorf("%s takes announcements, not articles, and hears of releases anyway; remove it", name))
		}
	}
}
