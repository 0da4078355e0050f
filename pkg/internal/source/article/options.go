package article

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

const optionsKey = "omni_publish"

// Options are the omni_publish map.
type Options struct {
	// Accounts names the accounts or platforms to send to. nil means all.
	Accounts []string
	// Except names accounts to leave out. Here a platform's name means its default account alone.
	Except           []string
	Backfill, Update bool
	// Note is nil where the source decides.
	Note         *bool
	Announce     Announcement
	AIDisclosure string
	// Body is one of Bodies, and Selector the content-selector. Either may be "".
	Body, Selector string
	// Footer replaces the configured footer unless it is nil.
	Footer *string
	// For holds the overrides, by the name of an account or a platform.
	For map[string]Override
	// Choices are for every account, and ChoicesFor by name. Social puts them together.
	Choices    Choices
	ChoicesFor map[string]Choices
	// Faults are errors in reshare and retract. They stop nothing, and are not among the file's Problems.
	Faults []post.Problem
}

// An Announcement says whether and how an article is announced.
type Announcement struct {
	Off bool
	// Text is the first part.
	Text string
}

// An Override changes an article for one account. Empty fields change nothing.
type Override struct {
	Off                                                                bool
	Title, Subtitle, Description, Cover, Canonical, Series, Slug, Text string
	Tags                                                               []string
}

// Override returns the account's fields over its platform's. It is Off if
// either is, if Accounts names neither, or if Except names the account.
func (o Options) Override(account, platform string) Override {
	own, shared := o.For[account], o.For[platform]
	if own.Tags == nil {
		own.Tags = shared.Tags
	}
	listed := o.Accounts == nil || slices.Contains(o.Accounts, account) || slices.Contains(o.Accounts, platform)
	return Override{
		Off:         own.Off || shared.Off || !listed || slices.Contains(o.Except, account),
		Title:       cmp.Or(own.Title, shared.Title),
		Subtitle:    cmp.Or(own.Subtitle, shared.Subtitle),
		Description: cmp.Or(own.Description, shared.Description),
		Cover:       cmp.Or(own.Cover, shared.Cover),
		Canonical:   cmp.Or(own.Canonical, shared.Canonical),
		Series:      cmp.Or(own.Series, shared.Series),
		Slug:        cmp.Or(own.Slug, shared.Slug),
		Text:        cmp.Or(own.Text, shared.Text),
		Tags:        own.Tags,
	}
}

// CheckNames reports each name in omni_publish that is not a known platform or
// account. A misspelt name may be an opt-out that has no effect.
func (m *Meta) CheckNames(known []string) []post.Problem {
	known = distinct(known)
	var problems []post.Problem
	for _, name := range distinct(m.Options.Accounts, m.Options.Except, slices.Sorted(maps.Keys(m.Options.For))) {
		if !slices.Contains(known, name) && len(problems) < mostProblems {
			err := suggest.Unknown("account or platform", name, known)
			if _, isKey := m.Options.For[name]; isKey && suggest.Closest(name, known) == "" && suggest.Closest(name, laterNames) != "" {
				err = suggest.Unknown("option", name, laterNames)
			}
			problems = append(problems, *errorAt(m.Lines.Options, "%s: %v", optionsKey, err))
		}
	}
	return problems
}

// accountName gives a platform its usual spelling: "Dev.to" is "devto". An account keeps its own.
func (r *reader) accountName(name string) string {
	if folded := tree.Fold(name); r.isPlatform(folded) && !slices.Contains(r.Accounts, name) {
		return folded
	}
	return name
}

func (r *reader) isPlatform(name string) bool {
	_, ok := r.Platforms.Named(name)
	return ok
}

func (r *reader) readOptions() {
	r.Lines.Options = 1
	seen := false
	for _, field := range r.all {
		switch key := tree.Fold(field.Key); {
		case strings.EqualFold(field.Key, optionsKey) && seen:
			r.fail(field, "%s appears twice; keep one", optionsKey)
		case strings.EqualFold(field.Key, optionsKey):
			seen, r.Lines.Options = true, field.Line
			r.readOptionsValue(field)
		case strings.HasPrefix(key, "omnipub") || strings.HasPrefix(key, "o") && suggest.Closest(key, []string{"omnipublish"}) != "":
			r.fail(field, "%q is not a key that is read; did you mean %q?", field.Key, optionsKey)
		case key == "ignorepost" && !field.Empty():
			r.OptOut = r.flag(field) || r.OptOut
		case !r.readOptOut(field, key):
			r.checkMisplacedOptions(field)
		}
	}
}

// checkMisplacedOptions finds omni_publish where TOML puts a key that is added
// last, or YAML one that is indented by mistake: in the map before it.
func (r *reader) checkMisplacedOptions(field *tree.Node) {
	if isExtension(field) || strings.EqualFold(field.Key, "taxonomies") {
		return
	}
	for _, item := range field.Items() {
		if inner := item.Get(optionsKey); inner != nil {
			r.fail(inner, "%s is inside %q, where it has no effect; move it to the top level", optionsKey, field.Key)
		}
	}
}

func (r *reader) readOptionsValue(n *tree.Node) {
	if on, ok := n.Bool(); ok {
		r.OptOut = r.OptOut || !on
		return
	}
	if n.Kind != tree.Map {
		r.fail(n, "%s is %s; write false to leave the article out, or indent its options below it", optionsKey, describe(n))
	}
	for _, field := range n.Fields() {
		r.readOption(field)
	}
}

var (
	optionNames   = []string{"accounts", "except", "backfill", "update", "announce", "ai_disclosure", "footer", "body", "content_selector"}
	overrideNames = []string{"title", "subtitle", "description", "cover", "canonical", "series", "slug", "text", "tags"}
	// laterNames are options that came after accounts could have any name.
	laterNames = append([]string{"note"}, ChoiceNames...)
	// AIDisclosures are the values of ai_disclosure.
	AIDisclosures = []string{"not_disclosed", "no_ai", "some_ai", "fully_autonomous"}
	// Bodies are the places that a body can come from.
	Bodies = []string{"source", BodySite}
)

// BodySite takes the body from the article's page.
const BodySite = "site"

func (r *reader) readOption(n *tree.Node) {
	o := &r.Options
	key := tree.Fold(n.Key)
	mayBeAccount := key == "body" || slices.Contains(laterNames, key) && slices.Contains(r.Accounts, n.Key)
	if mayBeAccount && (isSwitch(n) || n.Kind == tree.Map) {
		r.readOverride(n)
		return
	}
	switch key {
	case "accounts":
		o.Accounts = r.names(n)
	case "except":
		o.Except = append(o.Except, r.names(n)...)
	case "backfill":
		o.Backfill = r.flag(n)
	case "update":
		o.Update = r.flag(n)
	case "note":
		o.Note = new(r.flag(n))
	case "announce", "text":
		r.readAnnounce(unwrapped(n))
	case "footer":
		if text := r.switchOrText(n); text != "" || n.False() {
			o.Footer = &text
		}
	case "aidisclosure":
		if o.AIDisclosure = n.String(); !slices.Contains(AIDisclosures, o.AIDisclosure) {
			r.unknown(n, "AI disclosure", o.AIDisclosure, AIDisclosures)
		}
	case "body":
		if o.Body = strings.ToLower(n.String()); !slices.Contains(Bodies, o.Body) {
			r.unknown(n, "body", n.String(), Bodies)
		}
	case "contentselector":
		o.Selector = r.optionText(n)
	case "enabled", "enable", "disabled", "publish", "published", "draft", "skip", "ignore":
		r.fail(n, "%s has no option %q; to leave the article out, write \"%[1]s: false\"", optionsKey, n.Key)
	default:
		if !r.readChoice(&o.Choices, n) {
			r.readOverride(n)
		}
	}
}

func (r *reader) readAnnounce(n *tree.Node) {
	o := &r.Options
	if r.readChoice(&o.Choices, n); n.Is(tree.List) && n.Empty() {
		o.Choices.Parts.Fault = errorAt(n.Line, "%s is an empty list; write the posts in it, or false for no announcement", n.Key)
	}
	o.Announce = Announcement{Off: o.Announce.Off || n.False(), Text: o.Choices.firstPart()}
}

func (r *reader) readChoice(c *Choices, n *tree.Node) (isChoice bool) {
	faults, isChoice := c.Read(n, r.Context)
	r.Options.Faults = append(r.Options.Faults, faults[:min(len(faults), mostProblems-len(r.Options.Faults))]...)
	return isChoice
}

func (r *reader) names(n *tree.Node) []string {
	if n.Kind != tree.List && n.String() == "" || slices.ContainsFunc(n.Children, func(item *tree.Node) bool { return item.String() == "" }) {
		r.fail(n, "%s must be a list of names, such as [%s]", tree.Fold(n.Key), strings.Join(r.Platforms.OneOfEach(), ", "))
	}
	names := []string{}
	for _, name := range words(n, true, named) {
		names = append(names, r.accountName(name))
	}
	return names
}

// switchOrText returns an option's text, which is "" if it is true or false.
func (r *reader) switchOrText(n *tree.Node) string {
	if isSwitch(n) {
		return ""
	}
	return r.optionText(n)
}

func (r *reader) optionText(n *tree.Node) string {
	if n.Kind == tree.List || n.Kind == tree.Map {
		r.fail(n, "%s is %s, not text; put it in quotation marks", n.Key, describe(n))
	}
	return textOf(n)
}

func (r *reader) readOverride(n *tree.Node) {
	name := r.accountName(n.Key)
	// except and body are no switches, so "expert: false" is about an account.
	closest := suggest.Closest(name, optionNames)
	switch isMap := n.Kind == tree.Map; {
	case !isMap && slices.Contains(overrideNames, tree.Fold(name)):
		r.fail(n, "%s is set for one account at a time; put it under a name, as in \"%s: {%[1]s: …}\"", n.Key, r.Platforms.First().Name)
	case !isMap && (closest != "" && closest != "except" && closest != "body" || !isSwitch(n) && !r.isPlatform(name)):
		r.unknown(n, "option", n.Key, slices.Concat(optionNames, laterNames))
	case !isMap && !isSwitch(n):
		r.fail(n, "%s is %s; write false to leave that platform out, or a map such as {title: …}", n.Key, describe(n))
	default:
		o, c := Override{Off: n.False()}, Choices{}
		for _, field := range n.Fields() {
			r.readOverrideField(&o, &c, field)
		}
		o.Text = c.firstPart()
		r.override(name, o)
		if r.Options.ChoicesFor == nil {
			r.Options.ChoicesFor = map[string]Choices{}
		}
		r.Options.ChoicesFor[name] = c
	}
}

func (r *reader) readOverrideField(o *Override, c *Choices, n *tree.Node) {
	texts := map[string]*string{
		"title": &o.Title, "subtitle": &o.Subtitle, "description": &o.Description,
		"cover": &o.Cover, "coverimage": &o.Cover, "series": &o.Series, "slug": &o.Slug,
	}
	switch key := tree.Fold(n.Key); {
	case texts[key] != nil:
		*texts[key] = r.optionText(n)
	case key == "canonical", key == "canonicalurl":
		if o.Canonical = r.optionText(n); o.Canonical != "" && !IsWebURL(o.Canonical) {
			r.fail(n, "%s is %s; write a whole address, beginning with https://", n.Key, describe(n))
		}
	case key == "text", key == "announce":
		if r.readChoice(c, n); n.False() {
			r.fail(n, "%s cannot be switched off here; write \"announce: false\" directly under %s, or false for the account", n.Key, optionsKey)
		}
	case key == "tags":
		o.Tags = append([]string{}, words(n, true, named)...)
	case !r.readChoice(c, n):
		r.unknown(n, "field for an account", n.Key, slices.Concat(overrideNames, ChoiceNames))
	}
}

func (r *reader) unknown(n *tree.Node, sort, word string, known []string) {
	r.fail(n, "%s: %v", optionsKey, suggest.Unknown(sort, word, known))
}

// override records an account's fields. Nothing switches an account back on.
func (r *reader) override(name string, o Override) {
	if r.Options.For == nil {
		r.Options.For = map[string]Override{}
	}
	o.Off = o.Off || r.Options.For[name].Off
	r.Options.For[name] = o
}

// describe names a value for a message.
func describe(n *tree.Node) string {
	switch {
	case n.Kind == tree.List:
		return "a list"
	case n.Kind == tree.Map:
		return "a map"
	case n.Empty():
		return "empty"
	}
	return fmt.Sprintf("%.80q", n.String())
}
