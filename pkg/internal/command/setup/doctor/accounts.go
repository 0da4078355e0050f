package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/command/setup"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/delivery/engine"
	"github.com/org/omni-publish/pkg/internal/delivery/ledger"
	"github.com/org/omni-publish/pkg/internal/notify/telegram"
	"github.com/org/omni-publish/pkg/internal/platform"
)

const (
	day = 24 * time.Hour
	// notice is how long before a token's end it is worth a warning.
	notice = 14 * day

	stateKeyFix = "Save the output of `openssl rand -base64 32` as a secret, and pass it to every workflow as state-key."
)

// checkAccounts asks the platforms side by side, so that a slow one holds up no other.
func (x *examination) checkAccounts(ctx context.Context) {
	identities, checks := make([]platform.Identity, len(x.Accounts)), make([][]Check, len(x.Accounts))
	var tasks []func()
	for i, a := range x.Accounts {
		if slices.ContainsFunc(x.Accounts, a.RidesOn) {
			continue // It follows its host, whose sign-in serves it too.
		}
		tasks = append(tasks, func() {
			var session platform.Session
			identities[i], checks[i] = x.checkAccount(ctx, a, &session)
			for j, companion := range x.Accounts {
				switch {
				case !companion.RidesOn(a):
				case identities[i].ID == "":
					checks[j] = []Check{{Warning, companion.Name, "not checked, since it needs " + a.Name, ""}}
				default:
					identities[j], checks[j] = x.checkAccount(ctx, companion, &session)
				}
			}
		})
	}
	x.HTTP.Clock.Parallel(tasks...)
	x.checks = append(x.checks, slices.Concat(checks...)...)
	x.checkRoster(identities)
	for i, a := range x.Accounts {
		if identities[i].ID != "" {
			x.connected = append(x.connected, a)
		}
	}
}

func (x *examination) checkAccount(ctx context.Context, a engine.Account, session *platform.Session) (platform.Identity, []Check) {
	f := &findings{subject: a.Name}
	if a.Broken != nil {
		f.fault(a.Broken)
		return platform.Identity{}, f.checks
	}
	recorded, _ := x.state.Account(a.Name)
	// What the ledger says about another secret is no news of this one.
	var credential ledger.Credential
	if recorded.Credential.Tag == a.Tag {
		credential = recorded.Credential
	}
	// A refreshed token replaces the secret. A mere session is left to the runs
	// that use it, and the secret itself is tried.
	refreshed := a.Platform.RefreshEvery > 0 && credential.Sealed != ""
	lockedOut := refreshed && !a.Resume(credential, x.Config.StateKey)

	delays := x.Config.RetryDelays[:min(1, len(x.Config.RetryDelays))] // A person is waiting.
	identity, err := setup.Ask(ctx, x.HTTP.Clock, delays, func(ctx context.Context) (platform.Identity, error) { return identify(ctx, a, session) })
	switch {
	case lockedOut:
		f.add(Warning, "Give this run the same state-key as the workflows.", "the ledger holds a renewed token that this run cannot open, so it was not checked")
	case err != nil:
		f.fault(err)
	case !a.Fits(identity, recorded.RemoteID):
		fix := fmt.Sprintf("Put back a secret for %s. To post as %s from now on, run `omni-publish resume %s` once a run has paused it.", recorded.RemoteName, identity.Name, a.Name)
		f.add(Failure, fix, "its secret belongs to %s, but its posts were made as %s", identity.Name, recorded.RemoteName)
	default:
		found := "connected to " + a.Platform.Title + " as " + identity.Name
		if identity.Unchecked {
			found = "the secret has the right form, but only a post can show that " + a.Platform.Title + " takes it"
		}
		f.ok("%s", strings.Join(append([]string{found}, identity.Notes...), "; "))
		if recorded.Pause.On() {
			f.ok("it gets nothing until `omni-publish resume %s`: it was %s", a.Name, recorded.Pause)
		} else if credential.Settings == a.Settings && recorded.Health() == ledger.Paused {
			f.add(Warning, "If that is put right, run `omni-publish resume "+a.Name+"`.", "it is paused: %s", recorded.Fault.Message)
		}
	}
	if (err == nil || lockedOut) && a.Platform.Companion == nil {
		x.checkExpiry(f, a.Platform, credential, refreshed)
	}
	return identity, f.checks
}

// identify says whose a credential is, outside a run. It may sign in afresh,
// which leaves other sessions alone, but it never trades a token for a new one:
// that could not be saved. session is that of an earlier sign-in, or else gets this one's.
func identify(ctx context.Context, a engine.Account, session *platform.Session) (platform.Identity, error) {
	identity, err := a.Client.Identify(ctx)
	renewer, renews := a.Client.(platform.Renewer)
	if err == nil || platform.AsError(err).Class != platform.Expired || !renews || a.Platform.RefreshEvery > 0 {
		return identity, err
	}
	if session.Secret != nil {
		err = renewer.Resume(*session)
	} else {
		*session, err = renewer.Renew(ctx)
	}
	if err != nil {
		return identity, err
	}
	return a.Client.Identify(ctx)
}

// fault reports a platform's error. An outage says nothing about the set-up.
func (f *findings) fault(err error) {
	switch e := platform.AsError(err); e.Class {
	case platform.Down, platform.RateLimited, platform.Unknown:
		f.add(Warning, cmp.Or(e.Fix, "Check the address, or try again later."), "not checked: %s", e.Message)
	default:
		f.add(Failure, cmp.Or(e.Fix, "Replace the secret."), "%s", e.Message)
	}
}

func (x *examination) checkExpiry(f *findings, profile *platform.Profile, c ledger.Credential, refreshed bool) {
	keyless := x.Config.StateKey == nil && !refreshed
	left, end := c.Expires.Sub(x.HTTP.Clock.Now()), c.Expires.Format(time.DateOnly)
	switch {
	case profile.TokenLife == 0:
		if profile.Renews && keyless {
			f.add(Warning, stateKeyFix, "without state-key each run signs in again, and sign-ins are limited")
		}
	case !profile.Renews && c.Expires.IsZero():
		f.ok("the token lasts %d days from when it was made, and the watchdog issue asks for the next", profile.TokenLife/day)
	case !profile.Renews && left < notice:
		f.add(Warning, "Put a new token in the secret. "+profile.Secret.Help, "the token ends by %s", end)
	case !profile.Renews:
		f.ok("the token ends by %s, and the watchdog issue asks for the next", end)
	case keyless && c.Expires.IsZero():
		f.add(Warning, stateKeyFix, "without state-key the token is never refreshed, and ends %d days after it was made", profile.TokenLife/day)
	case keyless:
		f.add(Warning, stateKeyFix, "without state-key the token is never refreshed, and ends by %s", end)
	case c.Expires.IsZero():
		f.ok("the token lasts %d days, and the workflows will refresh it", profile.TokenLife/day)
	case left < notice:
		f.add(Warning, "Run the publish workflow, which refreshes it, and see that its schedule is enabled.", "the token ends by %s, and has not been refreshed in time", end)
	default:
		f.ok("the token lasts until %s, and is refreshed before then", end)
	}
}

// checkRoster looks at the accounts together. identities are those of x.Accounts.
func (x *examination) checkRoster(identities []platform.Identity) {
	owners := map[string]string{}
	for i, a := range x.Accounts {
		id := a.Platform.Name + ":" + identities[i].ID
		if first, taken := owners[id]; taken && identities[i].ID != "" {
			x.subject = a.Name
			x.add(Failure, "Remove it, or give it another account's secret.", "it is the same account as %s", first)
		}
		owners[id] = a.Name
	}
	for _, a := range x.Config.Accounts {
		switch x.subject = a.Name; {
		case a.On() || !x.Config.Sends(a.Name):
		case a.Shared:
			x.add(Warning, "To check it, set "+a.SecretName+" for this run.", "not checked: this run does not have its secret")
		default:
			x.fault(a.MissingSecret())
		}
	}
	if x.subject = "accounts"; len(x.Accounts) == 0 {
		x.add(Failure, "Set one, such as "+config.SecretVariable(x.Config.Platforms.Simplest())+". Secrets that are kept on GitHub are checked by running doctor in a workflow.", "this run has no account's secret")
	}
}

func (x *examination) checkTelegram(ctx context.Context) {
	x.subject = "telegram"
	t := x.Config.Telegram
	if t.Token == "" {
		if t.ChatID != "" {
			x.add(Warning, "Set TELEGRAM_BOT_TOKEN, from @BotFather.", "there is a chat, but this run has no bot's token")
		}
		return
	}
	address, err := platform.APIAddress(t.URL)
	if err != nil {
		x.add(Failure, "Correct the setting.", "telegram-url: %v", err)
		return
	}
	var seen string
	bot, err := telegram.New(address, t.Token, t.ChatID, x.HTTP)
	if err == nil {
		seen, err = bot.Check(ctx)
	}
	switch {
	case err != nil:
		x.fault(err)
	case bot.MovedTo != "":
		x.add(Warning, "Set telegram-chat-id to "+bot.MovedTo+".", "the chat has moved")
	default:
		x.ok("%s", seen)
	}
}
