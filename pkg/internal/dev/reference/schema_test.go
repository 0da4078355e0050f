package reference

import (
	"bytes"
	"encoding/json"
	"path"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/org/omni-publish/pkg/internal/command/setup/scaffold"
	"github.com/org/omni-publish/pkg/internal/config"
	"github.com/org/omni-publish/pkg/internal/content/render"
	"github.com/org/omni-publish/pkg/internal/platform"
	"github.com/org/omni-publish/pkg/internal/platform/all"
	"github.com/org/omni-publish/pkg/internal/source/article"
	"github.com/org/omni-publish/pkg/internal/source/generator"
	"github.com/org/omni-publish/pkg/internal/source/site"
)

var schemaFile = path.Base(scaffold.SchemaURL)

// A schema is as much of draft 7, which editors know best, as the file needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	ID          string             `json:"$id,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Default     any                `json:"default,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Names       *schema            `json:"propertyNames,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Others is false, or the schema of the properties that are not named.
	Others any       `json:"additionalProperties,omitempty"`
	AnyOf  []*schema `json:"anyOf,omitempty"`
}

// text allows for what YAML takes for a number or a switch, and for a blank.
func text(description string) *schema {
	return &schema{Description: description, Type: []string{"string", "number", "boolean", "null"}}
}

func object(description string, properties map[string]*schema) *schema {
	return &schema{Description: description, Type: []string{"object", "null"}, Properties: properties, Others: false}
}

func settingSchema(name string) *schema {
	setting, _ := settings.Named(name)
	s := text(setting.Help)
	if setting.Default != "" {
		s.Default = setting.Default
	}
	switch setting.Type {
	case config.Number:
		s.Type, s.Minimum = []string{"integer", "null"}, new(0)
		if n, err := strconv.Atoi(setting.Default); err == nil {
			s.Default = n
		}
	case config.Switch:
		s.Type = []string{"boolean", "null"}
	case config.Duration:
		s.Type, s.Pattern = []string{"string", "null"}, `^(0|([0-9]*\.?[0-9]+(ns|us|ms|s|m|h))+)$`
	case config.List:
		s.Type, s.Items = []string{"array", "string", "null"}, &schema{Type: []string{"string"}, Enum: setting.Choices}
	case config.String:
		if setting.Choices != nil {
			s.Type, s.Enum = nil, setting.Choices
		}
	}
	if name == "generator" {
		s.Examples = generator.Names(all.Profiles) // Not an enum: each has other spellings.
	}
	return s
}

func accountSchema(profile *platform.Profile) *schema {
	s := object("An account on "+profile.Title+".", map[string]*schema{
		"platform":        {Description: "The account's platform.", Enum: []string{profile.Name}},
		"secret-env":      {Description: "The environment variable that holds its " + profile.Secret.Name + ".", Type: []string{"string"}, Pattern: config.VariableName.String()},
		"daily-limit":     settingSchema("daily-limit"),
		"backlog-per-day": settingSchema("backlog-per-day"),
		"delay":           {Description: "How long an article has to have been out before this account gets it, such as 72h or 3d.", Type: []string{"string", "null"}},
		"authors":         {Description: "Only the articles of these authors go to this account.", Type: []string{"array", "string", "null"}, Items: &schema{Type: []string{"string"}}},
		"template":        settingSchema("template"),
	})
	for _, companion := range all.Profiles.Companions(profile) {
		s.Properties[companion.Name] = settingSchema(companion.Name)
	}
	for _, f := range profile.Fields {
		s.Properties[f.Name] = settingSchema(profile.Name + "-" + f.Name)
	}
	return s
}

func accountsSchema() *schema {
	s, named := object("Accounts by name. A platform's own name is its default account.", map[string]*schema{}), &schema{}
	for _, profile := range all.Profiles.Where(func(p *platform.Profile) bool { return p.Companion == nil }) {
		s.Properties[profile.Name] = accountSchema(profile)
		other := accountSchema(profile)
		other.Type, other.Required = []string{"object"}, []string{"platform", "secret-env"}
		named.AnyOf = append(named.AnyOf, other)
	}
	s.Others, s.Names = named, &schema{Pattern: config.AccountName.String()}
	return s
}

func sourceSchema() *schema {
	keys := object("Your own front matter key for a field, such as title: newstitle.", map[string]*schema{})
	for _, field := range article.FieldNames() {
		keys.Properties[field] = &schema{Type: []string{"string"}}
	}
	s := object("", map[string]*schema{"keys": keys, "accounts": settingSchema("only")})
	s.Properties["accounts"].Description = "The accounts that these articles go to. By default, all."
	s.Properties["note"] = &schema{Description: "Whether these are short posts, whose own text goes to the social accounts alone.", Type: []string{"boolean", "null"}}
	for _, key := range config.SourceKeys {
		if _, isSetting := settings.Named(key); isSetting {
			s.Properties[key] = settingSchema(key)
		}
	}
	return s
}

func fileSchema() *schema {
	s := object("The settings in "+config.DefaultFile+".", map[string]*schema{
		"accounts":   accountsSchema(),
		"sources":    {Description: "Groups of articles with settings of their own.", Type: []string{"array", "null"}, Items: sourceSchema()},
		"components": {Description: "What each of the site's own shortcodes and components is.", Type: []string{"object", "null"}, Others: &schema{Enum: render.ComponentKinds}},
	})
	s.Dialect, s.ID, s.Title = "http://json-schema.org/draft-07/schema#", scaffold.SchemaURL, "omni-publish"
	for _, setting := range settings {
		if !setting.Secret && !setting.PerRun {
			s.Properties[setting.Name] = settingSchema(setting.Name)
		}
	}
	return s
}

func TestSchemaIsCurrent(t *testing.T) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(fileSchema()); err != nil {
		t.Fatal(err)
	}
	keepCurrent(t, schemaFile, out.String())
}

func TestSchemaHasEveryKeyOfASection(t *testing.T) {
	for s, keys := range map[*schema][]string{sourceSchema(): config.SourceKeys, accountSchema(all.Profiles[0]): config.AccountKeys} {
		for _, key := range keys {
			if s.Properties[key] == nil {
				t.Errorf("%s is missing", key)
			}
		}
	}
}

// judges returns what the schema and the program each make of a config file.
func judges(t *testing.T) func(file string) (bySchema, byProgram error) {
	t.Helper()
	compiled, err := jsonschema.NewCompiler().Compile(path.Join(top, schemaFile))
	if err != nil {
		t.Fatal(err)
	}
	return func(file string) (error, error) {
		var value any
		if err := yaml.Unmarshal([]byte(file), &value); err != nil {
			return err, err
		}
		// By way of JSON, in which a date is the string that an editor sees.
		data, _ := json.Marshal(value)
		value, _ = jsonschema.UnmarshalJSON(bytes.NewReader(data))
		c, err := config.Load(config.Sources{Platforms: all.Profiles, Getenv: func(string) string { return "" }, Files: fstest.MapFS{config.DefaultFile: {Data: []byte(file)}}})
		if err == nil {
			_, err = site.Open(fstest.MapFS{}, c.Site)
		}
		return compiled.Validate(value), err
	}
}

func TestSchemaAgreesWithTheProgram(t *testing.T) {
	judge := judges(t)
	good := []string{
		"# only a comment", "site-url:", "since: 2026-01-31", "footer: true", "telegram-chat-id: -100123", "manual: x, reddit", "generator: 11ty",
		"max-delay: 1m30s", "articles: [a/*.md]", "accounts: {devto: {organization: 7}}", "accounts: {t: {platform: mastodon, secret-env: T, url: a.example}}",
		"sources: [{articles: a/*.md, keys: {title: name}, accounts: [devto]}]", "components: {Note: quote}",
	}
	for _, s := range settings {
		if s.Default != "" && s.Name != "config" {
			good = append(good, s.Name+": "+s.Default)
		}
	}
	for _, file := range good {
		if bySchema, byProgram := judge(file); bySchema != nil || byProgram != nil {
			t.Errorf("%s\nschema: %v\nprogram: %v", file, bySchema, byProgram)
		}
	}
	for file := range strings.SplitSeq(`daily_limit: 1|daily-limit: -1|max-delay: 5|max-delay: soon|drafts: yes|manual: [twitter]|devto-api-key: k|config: a.yml|release: v1|`+
		`accounts: {t: {platform: devto}}|accounts: {t: {platform: devto, secret-env: T, handle: h}}|accounts: {devto: {platform: threads}}|`+
		`accounts: {T: {platform: devto, secret-env: T}}|sources: [{keys: {titel: a}}]|sources: [{since: all}]|components: {a: b}`, "|") {
		if bySchema, byProgram := judge(file); bySchema == nil || byProgram == nil {
			t.Errorf("%s\nschema: %v\nprogram: %v", file, bySchema, byProgram)
		}
	}
}
