package scaffold

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/platform/all"
)

// A need is a value that the workflows take from the repository's settings.
type need struct {
	// Input is the Action's input; "" if Name is passed as a variable.
	Input, Name string
	secret      bool
	help        string
}

// expression is how a workflow refers to it.
func (n need) expression() string {
	if n.secret {
		return "${{ secrets." + n.Name + " }}"
	}
	return "${{ vars." + n.Name + " }}"
}

const stateKey = "state-key"

func isSocial(a config.Account) bool { return a.Platform.Announces() }

// everyAccount returns the config file's accounts, and each platform's own.
func everyAccount(c *config.Config) []config.Account {
	var accounts []config.Account
	for _, name := range c.AccountNames() {
		a, described := c.Account(name)
		if !described {
			a.Name = name
			a.Platform, _ = all.Profiles.Named(name)
		}
		accounts = append(accounts, a)
	}
	return accounts
}

// needs returns what the accounts, and alerts, lack in the config file.
func needs(c *config.Config, accounts []config.Account) []need {
	var list []need
	for _, a := range accounts {
		input := a.Name + "-" + a.Platform.Secret.Name
		if a.Name == a.Platform.Name && (a.SecretName == "" || a.SecretName == config.EnvName(input)) {
			list = append(list, needOf(input))
		} else if !slices.ContainsFunc(list, func(n need) bool { return n.Name == a.SecretName }) {
			list = append(list, need{Name: a.SecretName, secret: true, help: "For " + a.Name + ". " + a.Platform.Secret.Help})
		}
		for _, f := range a.Platform.Fields {
			if f.Required && a.Fields[f.Name] == "" && a.Name == a.Platform.Name {
				list = append(list, needOf(a.Name+"-"+f.Name))
			}
		}
	}
	if slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Platform.Renews }) {
		list = append(list, needOf(stateKey))
	}
	list = append(list, needOf("telegram-bot-token"))
	if c.Telegram.ChatID == "" {
		list = append(list, needOf("telegram-chat-id"))
	}
	return list
}

func needOf(input string) need {
	s, _ := config.Lookup(input)
	return need{Input: input, Name: s.Env[0], secret: s.Secret, help: s.Help}
}
