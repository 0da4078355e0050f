package scaffold

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/config"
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

func announces(a config.Account) bool { return a.Platform.Announces() }

// needs returns what the accounts, and alerts, lack in the config file.
func needs(c *config.Config, accounts []config.Account) []need {
	var list []need
	for _, a := range accounts {
		if a.TakesInput() {
			list = append(list, needOf(c, a.Platform.SecretInput()))
		} else if !slices.ContainsFunc(list, func(n need) bool { return n.Name == a.SecretName }) {
			list = append(list, need{Name: a.SecretName, secret: true, help: "For " + a.Name + ". " + a.Platform.Secret.Help})
		}
		for _, f := range a.Platform.Fields {
			if f.Required && a.Fields[f.Name] == "" && a.Name == a.Platform.Name {
				list = append(list, needOf(c, a.Name+"-"+f.Name))
			}
		}
	}
	if slices.ContainsFunc(accounts, func(a config.Account) bool { return a.Platform.Renews }) {
		list = append(list, needOf(c, stateKey))
	}
	list = append(list, needOf(c, "telegram-bot-token"))
	if c.Telegram.ChatID == "" {
		list = append(list, needOf(c, "telegram-chat-id"))
	}
	return list
}

func needOf(c *config.Config, input string) need {
	s, _ := c.Settings.Named(input)
	return need{Input: input, Name: s.Env[0], secret: s.Secret, help: s.Help}
}
