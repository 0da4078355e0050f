package main

import (
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestDockerfileNeedsNoBuildKitAndTheReleaseCrossCompiles(t *testing.T) {
	dockerfile := read(t, top, "Dockerfile")
	if found := regexp.MustCompile(`\$\{?BUILD[A-Z]+|--(?:platform|mount|link|chmod)|<<|# ?syntax`).FindString(dockerfile); found != "" {
		t.Errorf("%s needs BuildKit", found)
	}
	edit := regexp.MustCompile(`run: sed '(.*)' Dockerfile >`).FindStringSubmatch(read(t, top, ".github/workflows/release.yml"))
	if edit == nil {
		t.Fatal("the release workflow no longer edits the Dockerfile")
	}
	contains(t, succeed(t, top, nil, "sed", edit[1], "Dockerfile"), "\nFROM --platform=$BUILDPLATFORM golang:")
}

func TestActionCanBeListedOnTheMarketplace(t *testing.T) {
	var action struct {
		Name, Description string
		Branding          struct{ Icon, Color string }
	}
	check(t, yaml.Unmarshal([]byte(read(t, top, "action.yml")), &action))
	if n := len([]rune(action.Description)); n == 0 || n >= 125 || action.Name == "" || action.Branding.Icon == "" || action.Branding.Color == "" {
		t.Errorf("it needs a name, an icon, a colour and a description of under 125 characters, and has %+v", action)
	}
}
