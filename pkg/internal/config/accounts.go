package config

import (
	"fmt"
	"slices"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// An Account is one name in the settings. It is on if it has its Secret.
type Account struct {
	Name     string
	Platform *platform.Profile
	platform.Account
	DailyLimit int
	Template   string
	// Shared reports that the config file, which every workflow reads, describes
	// it. A run that lacks its secret then simply is not the one that posts.
	Shared bool
	// Err says why the account cannot be used although it has its secret.
	Err error
}

// On reports whether this run has the account's secret.
func (a Account) On() bool { return a.Secret != "" }

// TakesInput reports whether the secret is one of the Action's inputs, as
// opposed to a variable that the config file names.
func (a Account) TakesInput() bool {
	return a.Name == a.Platform.Name && a.SecretName == SecretVariable(a.Platform)
}

// SecretVariable returns the environment variable that turns the platform's own account on.
func SecretVariable(p *platform.Profile) string { return EnvName(p.SecretInput()) }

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

// EveryAccount returns an account for each of AccountNames. One that the settings
// do not describe has the defaults, and no secret.
func (c *Config) EveryAccount() []Account {
	var accounts []Account
	for _, name := range c.AccountNames() {
		a, described := c.Account(name)
		if !described {
			p, _ := c.Platforms.Named(name)
			a = Account{Name: name, Platform: p, Account: platform.Account{SecretName: SecretVariable(p)}, DailyLimit: c.DailyLimit, Template: c.Template}
		}
		accounts = append(accounts, a)
	}
	return accounts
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

// Sends reports whether this run may send to the account.
func (c *Config) Sends(account string) bool {
	return len(c.Only) == 0 || slices.Contains(c.Only, account)
}

// checkAddress tidies the address that the secret will be sent to, if the
// platform has a field for one.
func (a Account) checkAddress() error {
	given, ok := a.Fields["url"]
	if !ok {
		return nil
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
