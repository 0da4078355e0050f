package simulation

import (
	"slices"

	"github.com/org/omni-publish/pkg/internal/dev/standins/fakeghost"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/sandbox"
)

// The services that the sandbox has no name for.
const (
	wordPress    sandbox.Service = "wordpress"
	ghost                        = fakeghost.Service
	standardSite sandbox.Service = "standard-site"
	linkedIn     sandbox.Service = "linkedin"
	discord      sandbox.Service = "discord"
	slack        sandbox.Service = "slack"
)

// platforms are in an order that seeds depend on.
var platforms = []sandbox.Service{
	sandbox.DevTo, sandbox.Hashnode, sandbox.Bluesky, sandbox.Mastodon, sandbox.Threads,
	wordPress, ghost, standardSite, linkedIn, discord, slack, sandbox.Telegram,
}

// An account is the default one of its platform.
type account struct {
	*platform.Profile
	service sandbox.Service
}

func accountOn(service sandbox.Service) account {
	profile, _ := all.Profiles.Named(string(service))
	return account{profile, service}
}

// host returns the account whose secret and server this one uses, which may be itself.
func (a account) host() account {
	if a.Companion != nil {
		return accountOn(sandbox.Service(a.Companion.Host.Name))
	}
	return a
}

func (s *stage) has(service sandbox.Service) bool {
	return slices.ContainsFunc(s.accounts, func(a account) bool { return a.service == service })
}

// connect gives the workflow an account on the platform, unless it has one.
func (s *stage) connect(service sandbox.Service) {
	if s.has(service) {
		return
	}
	a := accountOn(service)
	if s.accounts = append(s.accounts, a); a.Companion != nil {
		s.inputs[a.Name] = "true"
		s.connect(a.host().service)
		return
	}
	s.inputs[a.SecretInput()] = s.world.Platform(service).Secret("")
	for field, value := range s.world.Platform(service).Fields("") {
		s.inputs[a.Name+"-"+field] = value
	}
	if service == ghost {
		s.inputs["ghost-newsletter"] = fakeghost.Newsletter
	}
}

// addressed gives a post the link that a person can copy, where the API tells none.
func addressed(p sandbox.Post) sandbox.Post {
	if p.URL == "" {
		p.URL = "https://chat.test/archives/p" + p.ID
	}
	return p
}
