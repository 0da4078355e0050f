package article

import (
	"slices"
	"strings"
	"time"

	"github.com/org/omni-publish/pkg/internal/content/post"
	"github.com/org/omni-publish/pkg/internal/source/article/tree"
	"github.com/org/omni-publish/pkg/internal/wording/suggest"
)

// Limits on one announcement.
const (
	MaxParts  = 25
	MaxImages = 4
)

// ChoiceNames are the options that an article and a line of the queue file share, beside text.
var ChoiceNames = []string{"images", "warning", "reshare", "retract"}

// Read takes in n if its key is text or one of ChoiceNames, and reports whether it is. faults
// are the dates that cannot be read, which are left out, and a doubtful retract, which is a no.
func (c *Choices) Read(n *tree.Node, in Context) (faults []post.Problem, isChoice bool) {
	switch key := tree.Fold(n.Key); {
	case key != "text" && key != "announce" && !slices.Contains(ChoiceNames, key):
		return nil, false
	case n.Kind == tree.Null:
	case key == "images":
		c.Images = choose(readImages(n))
	case key == "warning":
		c.Warning = choose(readWarning(n))
	case key == "reshare":
		c.Reshare = new(Choice[[]time.Time])
		c.Reshare.Value, faults = in.readReshare(n)
	case key == "retract":
		c.Retract = &Choice[bool]{Value: n.True()}
		if !isSwitch(n) {
			faults = append(faults, *errorAt(n.Line, notAFlag, n.Key, describe(n)))
		}
	case n.Kind != tree.Scalar || !n.Empty() && !isSwitch(n):
		c.Parts = choose(readParts(n))
	}
	return faults, true
}

func choose[T any](value T, fault *post.Problem) *Choice[T] { return &Choice[T]{value, fault} }

func isSwitch(n *tree.Node) bool {
	_, ok := n.Bool()
	return ok
}

// unwrapped returns the value of a map that holds only text, as in "- text: Hello".
func unwrapped(n *tree.Node) *tree.Node {
	if text := n.Get("text"); text != nil && len(n.Children) == 1 {
		return text
	}
	return n
}

func textOf(n *tree.Node) string { return strings.ReplaceAll(n.String(), "\r\n", "\n") }

func readParts(n *tree.Node) ([]Part, *post.Problem) {
	if n.Kind == tree.Map {
		return nil, errorAt(n.Line, "%s is a map, not text; put it in quotation marks, or write a list of texts for a thread", n.Key)
	}
	var parts []Part
	for i, item := range n.Items() {
		switch item = unwrapped(item); {
		case i == MaxParts:
			return nil, errorAt(item.Line, "%s has %d parts, and the limit is %d; join some, or leave some out", n.Key, len(n.Children), MaxParts)
		case item.Kind == tree.List || item.Kind == tree.Map:
			return nil, errorAt(item.Line, "part %d of %s is %s, not text; put it in quotation marks", i+1, n.Key, describe(item))
		case item.Empty():
			return nil, errorAt(item.Line, "part %d of %s is empty; remove it or, if it begins with #, put it in quotation marks", i+1, n.Key)
		}
		parts = append(parts, Part{textOf(item), item.Line})
	}
	return parts, nil
}

const imageExample = `{"path": "pot.png", "alt": "A teapot"}`

func readImages(n *tree.Node) ([]Image, *post.Problem) {
	images := []Image{}
	if n.False() {
		return images, nil
	}
	for i, item := range n.Items() {
		if i == MaxImages {
			return nil, errorAt(item.Line, "%s has %d images, and a post takes %d; leave some out", n.Key, len(n.Children), MaxImages)
		}
		image, fault := readImage(item)
		if fault != nil {
			return nil, fault
		}
		images = append(images, image)
	}
	return images, nil
}

func readImage(n *tree.Node) (Image, *post.Problem) {
	image := Image{Path: n.String(), Line: n.Line}
	for _, field := range n.Fields() {
		switch tree.Fold(field.Key) {
		case "path", "src", "url", "image", "file":
			if image.Path != "" {
				return image, errorAt(field.Line, "an image has two paths; make each image an item of the list")
			}
			image.Path = field.String()
		case "alt", "alttext", "description":
			image.Alt = textOf(field)
		default:
			if field.Kind == tree.Null && image.Alt != "" {
				return image, errorAt(field.Line, "an image's alt ends at a comma, before %.80q; put it in quotation marks", field.Key)
			}
			return image, errorAt(field.Line, "%v", suggest.Unknown("field for an image", field.Key, []string{"path", "alt"}))
		}
		if len(field.Children) > 0 {
			return image, errorAt(field.Line, "an image's %s is %s, not text; put it in quotation marks", field.Key, describe(field))
		}
	}
	if image.Path == "" || isSwitch(n) {
		return image, errorAt(n.Line, "an image has no path; write each as %s", imageExample)
	}
	return image, nil
}

func readWarning(n *tree.Node) (string, *post.Problem) {
	switch {
	case n.False(), n.Empty():
		return "", nil
	case n.Kind != tree.Scalar, n.True():
		return "", errorAt(n.Line, "%s is %s; write the words that readers are to see, in quotation marks", n.Key, describe(n))
	}
	return prose(n), nil
}

func (c Context) readReshare(n *tree.Node) (dates []time.Time, faults []post.Problem) {
	if n.False() {
		return nil, nil
	}
	for _, item := range n.Items() {
		read, err := c.parseDates(item.String())
		if dates = append(dates, read...); err != nil && len(faults) < mostProblems {
			faults = append(faults, *errorAt(item.Line, "a date in %s is %s: %v", n.Key, describe(item), err))
		}
	}
	slices.SortStableFunc(dates, time.Time.Compare)
	days := map[string]bool{}
	return slices.DeleteFunc(dates, func(date time.Time) bool {
		day := date.Format(time.DateOnly)
		repeated := days[day]
		days[day] = true
		return repeated
	}), faults
}

// parseDates reads a date, or several with commas between them.
func (c Context) parseDates(text string) ([]time.Time, error) {
	date, _, err := c.parseDate(text)
	if err == nil {
		return []time.Time{date}, nil
	}
	var dates []time.Time
	for one := range strings.SplitSeq(text, ",") {
		date, _, failed := c.parseDate(strings.TrimSpace(one))
		if failed != nil {
			return nil, err
		}
		dates = append(dates, date)
	}
	return dates, nil
}
