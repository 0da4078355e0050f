package sketch

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/org/omni-publish/pkg/internal/dev/prose"
)

func TestMarkupIsNotWords(t *testing.T) {
	for name, pair := range map[string][2]string{
		"wrapping and case":  {"It's a *fine* day, isn't it?", "IT’S a _fine_\r\nday -- isn’t it"},
		"links":              {"see [the docs](https://a.example/x) now", "see [the docs][1] now\n\n[1]: /docs/x.md"},
		"shortcodes":         {"a {{< figure src=\"x.png\" >}} b", "a {% include figure.html path='y.png' %} b"},
		"components":         {"import Note from './Note'\n\n<Note kind=\"tip\">mind the gap</Note>", ":::tip\nmind the gap\n:::"},
		"code":               {"{% highlight go %}\nx := y\n{% endhighlight %}", "```go {linenos=true}\nx := y\n```"},
		"entities":           {"salt &amp; pepper&nbsp;too", "salt & pepper too"},
		"footnotes":          {"so[^1] it is <!-- more --> here {#id}", "so[^note] it is here {: .wide}"},
		"composed letters":   {"café ｆｉｎｅ", "cafe\u0301 fine"},
		"unspaced, wrapped":  {"今日は良い天気です。", "今日は良い\n天気です"},
		"an unclosed tag":    {"if a <b then " + strings.Repeat("go on ", 100) + ">", "if a b then " + strings.Repeat("go on ", 100)},
		"a bare address":     {"at https://a.example/one today", "at https://b.example/two/three today"},
		"an ampersand alone": {"this & that; more", "this that more"},
	} {
		if a, b := slices.Collect(words(pair[0])), slices.Collect(words(pair[1])); len(a) == 0 || !slices.Equal(a, b) {
			t.Errorf("%s: %q has %d words, and %q has %d or others", name, pair[0], len(a), pair[1], len(b))
		}
	}
}

func TestLikeness(t *testing.T) {
	for seed := range 200 {
		name := fmt.Sprint(seed)
		text, other := prose.Text(name, 300), prose.Text("other "+name, 300)
		footer := prose.Text("footer", 40)
		for _, test := range []struct {
			what        string
			a, b        string
			least, most float64
		}{
			{"rewrapped", text, prose.Wrap(text, 7), 1, 1},
			{"one word in twenty changed", text, prose.Edit(text, name, 20), 0.6, 0.95},
			{"unrelated", text, other, 0, 0.05},
			{"unrelated, with one footer", text + footer, other + footer, 0, 0.2},
			{"too short", prose.Text(name, 15), prose.Text(name, 15), 0, 0},
		} {
			if got := Likeness(Of(test.a), Of(test.b)); got < test.least || got > test.most {
				t.Errorf("seed %d, %s: likeness %.2f, want %v to %v", seed, test.what, got, test.least, test.most)
			}
		}
	}
}

func TestAStubIsRelatedToWhatItGrewInto(t *testing.T) {
	related := 0
	for seed := range 100 {
		if Likeness(Of(prose.Text(fmt.Sprint(seed), 150)), Of(prose.Text(fmt.Sprint(seed), 1000))) >= Related {
			related++
		}
	}
	if related < 90 {
		t.Errorf("only %d of 100 stubs are", related)
	}
}

func TestTheEstimateIsUnbiased(t *testing.T) {
	const texts, words, every = 200, 600, 10
	sum := 0.0
	for seed := range texts {
		var a, b []string
		for i := range words {
			a, b = append(a, fmt.Sprint("w", seed, "x", i)), append(b, fmt.Sprint("w", seed, "x", i, strings.Repeat("y", i%every/(every-1))))
		}
		sum += Likeness(Of(strings.Join(a, " ")), Of(strings.Join(b, " ")))
	}
	// Each changed word spoils three runs of every ten.
	if got, want := sum/texts, 7.0/13; math.Abs(got-want) > 0.015 {
		t.Errorf("the mean likeness is %.3f, want %.3f", got, want)
	}
}

func TestTheStoredFormIsStableAndSmall(t *testing.T) {
	s := Of(strings.Repeat("The quick brown fox jumps over the lazy dog, and 今日 is [a day](x). ", 5))
	if got, want := fmt.Sprintf("%x", sha256.Sum256([]byte(s.String())))[:16], "46b450823782568f"; got != want {
		t.Errorf("the recipe has changed: %s, want %s", got, want)
	}
	for _, s := range []*Sketch{s, Of("A few words."), Of(prose.Text("long", 100_000))} {
		if back := Parse(s.String()); *back != *s || len(s.String()) > 348 {
			t.Errorf("%q has %d bytes, and reads back as %q", s, len(s.String()), back)
		}
	}
	if s := Parse("not a sketch"); s.Short() || s.Telling() {
		t.Errorf("nonsense reads as %q", s)
	}
}

func TestTheIndexFindsWhatALookAtEachWould(t *testing.T) {
	sketches := []*Sketch{nil, Of("Short.")}
	for i := range 120 {
		sketches = append(sketches, Of(prose.Edit(prose.Text(fmt.Sprint(i%10), 30+i*5), fmt.Sprint(i), 4+i%20)))
	}
	x, pairs := NewIndex(sketches), 0
	for _, s := range sketches {
		var got, want []int
		for i := range x.Related(s) {
			got = append(got, i)
		}
		for i, other := range sketches {
			if Likeness(s, other) >= Related {
				want = append(want, i)
			}
		}
		if pairs += len(want); !slices.Equal(got, want) {
			t.Errorf("the index gives %v, want %v", got, want)
		}
	}
	if pairs < 2*len(sketches) {
		t.Errorf("only %d pairs are related", pairs)
	}
}
