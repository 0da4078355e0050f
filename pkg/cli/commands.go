package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/org/omni-publish/pkg/internal/app"
	"github.com/org/omni-publish/pkg/internal/command/rehearse"
	"github.com/org/omni-publish/pkg/internal/command/run"
	"github.com/org/omni-publish/pkg/internal/command/status"
	"github.com/org/omni-publish/pkg/internal/command/triage"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/compose"
	"github.com/org/omni-publish/pkg/internal/forge/runner"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// A command is one thing that the program can be asked to do.
type command struct {
	name, summary string
	// args describes what comes before DIR.
	args     string
	examples []string
	// flags adds the command's own flags to those of the settings.
	flags func(*pflag.FlagSet, *options)
	// take removes the command's own arguments from in.args, leaving DIR if given.
	take func(in *invocation) error
	run  func(context.Context, *invocation) error
	// records marks a command that changes the ledger; local, one that is no use in a workflow.
	records, local bool
	// reads marks one that only reads the ledger, but cannot do without it.
	reads bool
}

// options are the flags that are not settings.
type options struct {
	json, force bool
	fault, into string
}

const previewName = "preview"

func jsonFlag(f *pflag.FlagSet, o *options) { f.BoolVar(&o.json, "json", false, "Print JSON.") }

// commands returns the commands, in the order of the help.
func (s system) commands() []command {
	articles, announcements := s.platforms.Where((*platform.Profile).TakesArticles).First(), s.platforms.Where((*platform.Profile).Announces)
	return []command{
		{name: run.Publish, summary: "Do everything that is due: create and update articles, and announce them", records: true, run: withApp((*app.App).Publish),
			examples: []string{"publish --dry-run", "publish --since 2026-01-01 --daily-limit 3"}},
		{name: run.Queue, summary: "Wait a random time, then send one announcement per account", records: true, run: withApp((*app.App).Queue),
			examples: []string{"queue --max-delay 0s"}},
		{name: run.Announce, summary: "Announce a release, or --text", records: true, run: runAnnounce,
			examples: []string{`announce --text "The talk starts at six."`, `announce --release v1.2.0 --text "{version} is out: {changes}"`}},
		{name: run.Finish, summary: "Send nothing new: reconcile, write URLs back, update the watchdog issue", records: true, run: withApp((*app.App).Finish)},
		{name: previewName, summary: "Show what each platform would get, and every problem; sends nothing", args: "[FILE]", take: takeFile, run: runPreview, flags: jsonFlag,
			examples: []string{"preview --html /tmp/preview", "preview posts/hello.md", "preview ~/blog --since all --json"}},
		{name: "status", summary: "Show the accounts, the queue and held jobs, or one job's history", args: "[JOB]", take: takeJob, reads: true, run: runStatus, flags: jsonFlag,
			examples: []string{"status --json", "status " + articles.Name + "/hello-world"}},
		{name: run.Triage, summary: "Settle a job or an account: published JOB URL, retry JOB, skip JOB, pause or resume ACCOUNT", args: "VERB ARGUMENTS", records: true, take: takeDecision, run: runTriage,
			flags: func(f *pflag.FlagSet, o *options) {
				f.BoolVar(&o.force, "force", false, "Retry although the platform cannot confirm that the post is absent.")
			},
			examples: []string{
				"triage published " + articles.Name + "/hello-world " + cmp.Or(articles.ExampleURL, "URL"),
				"retry " + announcements.Simplest().Name + "/hello-world --force",
				"pause " + announcements.First().Name,
				"resume " + announcements.First().Name,
			}},
		{name: "init", summary: "Write the config file and the workflows for this repository", local: true, run: runInit,
			examples: []string{"init", "init --only " + strings.Join(s.platforms.OneOfEach(), ",") + " --site-url https://example.com --permalink /blog/:slug/"}},
		{name: "doctor", summary: "Check credentials, permissions and workflow files; post nothing", run: runDoctor},
		{name: "import", summary: "Write an account's existing articles as files, already linked", local: true, run: runImport,
			flags: func(f *pflag.FlagSet, o *options) {
				f.StringVar(&o.into, "into", "", "The folder for the files. By default, that of the newest article, or posts.")
			},
			examples: []string{"import --only " + s.platforms.Where((*platform.Profile).Exports).First().Name + " --into posts"}},
		{name: "rehearse", summary: "Publish a sample blog, or DIR, to built-in stand-ins; nothing leaves the machine", run: runRehearse,
			flags: func(f *pflag.FlagSet, o *options) {
				f.StringVar(&o.fault, "fault", "", "Play a mishap: "+strings.Join(rehearse.Faults(), ", ")+".")
			},
			examples: []string{"rehearse", "rehearse --fault expired-token", "rehearse ~/blog --since all --daily-limit 0"}},
	}
}

func (s system) commandNamed(name string) (command, error) {
	var names []string
	for _, c := range s.commands() {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return command{}, config.UsageError{Err: suggest.Unknown("command", name, names)}
}

// start runs a command. A pull request's changes are not the author's word yet,
// so there it can only be previewed.
func (in *invocation) start(ctx context.Context, c command) (err error) {
	if c.records && in.Job.PullRequest() {
		in.Runner.Annotate(runner.Annotation{Level: runner.Notice, Message: "A pull request never publishes, so this is a preview."})
		if c, err = in.commandNamed(previewName); err != nil {
			return err
		}
	}
	if c.records || c.reads {
		if err := in.connect(ctx, c); err != nil {
			return err
		}
	}
	return c.run(ctx, in)
}

func withApp(run func(*app.App, context.Context) bool) func(context.Context, *invocation) error {
	return func(ctx context.Context, in *invocation) error { return green(run(&in.App, ctx)) }
}

func runAnnounce(ctx context.Context, in *invocation) error {
	switch placeholder := compose.NeedsRelease(in.Config.Text); {
	case in.Config.Release != "" || in.Job.Event.Release.Tag != "":
	case in.Config.Text == "":
		return config.Usagef("announce has nothing to announce: give it text or a release, or run it on a release event")
	case placeholder != "":
		return config.Usagef("text has %s, and there is no release to fill it; name its tag in release", placeholder)
	}
	return green(in.Announce(ctx))
}

func takeDecision(in *invocation) error {
	if len(in.args) == 0 {
		return config.UsageError{Err: triage.Parse(nil).Err}
	}
	n := min(len(in.args), 1+triage.Arguments(in.args[0]))
	decision := triage.Parse(in.args[:n])
	if decision.Err != nil {
		return config.UsageError{Err: decision.Err}
	}
	if decision.Verb == triage.Status || decision.Verb == triage.Help {
		return config.Usagef("write it as: omni-publish %s", decision.Verb)
	}
	decision.Force = in.options.force
	in.decision, in.args = &decision, in.args[n:]
	return nil
}

func runTriage(ctx context.Context, in *invocation) error {
	if in.decision == nil {
		return green(in.Triage(ctx))
	}
	return green(in.Decide(ctx, *in.decision))
}

// takeJob takes the argument that has the shape of a job's id and is no folder.
func takeJob(in *invocation) error {
	in.args = slices.DeleteFunc(in.args, func(arg string) bool {
		_, err := os.Stat(arg)
		isJob := err != nil && in.subject == "" && strings.Count(arg, "/") == 1 && !strings.ContainsAny(arg[:1], "./")
		if isJob {
			in.subject = arg
		}
		return isJob
	})
	return nil
}

func runStatus(ctx context.Context, in *invocation) error {
	l, err := in.OpenLedger(ctx)
	if err != nil {
		return err
	}
	found, err := status.Read(l.State(), in.subject, in.Config, in.Files, in.Clock.Now())
	switch {
	case err != nil:
		return err
	case in.options.json:
		return in.printJSON(found)
	}
	return in.print(found.String())
}

func runRehearse(ctx context.Context, in *invocation) error {
	if in.options.fault != "" && !slices.Contains(rehearse.Faults(), in.options.fault) {
		return config.UsageError{Err: suggest.Unknown("fault", in.options.fault, rehearse.Faults())}
	}
	if !in.dirGiven && !in.action {
		in.Files = rehearse.Sample()
	}
	in.trial = true
	if err := in.load(); err != nil {
		return err
	}
	ok, err := rehearse.Rehearsal{Files: in.Files, Config: in.Config, Start: in.Clock.Now(), Out: in.stdout, Colour: in.Runner.Colour, Live: in.Web(), Built: in.Built}.Play(ctx, in.options.fault)
	return cmp.Or(err, green(ok))
}

// print writes a command's result, which may quote anyone.
func (in *invocation) print(text string) error {
	_, err := io.WriteString(in.stdout, runner.Inert(in.Runner.Scrubber.Scrub(text)))
	return err
}

func (in *invocation) printJSON(v any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	// The escape keeps the text as it is, and a runner from obeying it.
	_, err := io.WriteString(in.stdout, strings.ReplaceAll(in.Runner.Scrubber.Scrub(text.String()), "##[", `##\u005b`))
	return err
}
