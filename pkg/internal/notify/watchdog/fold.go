package watchdog

import "fmt"

// maxAlike is how many problems with one cause each get an entry.
const maxAlike = 3

// Fold returns the problems for a reader. Where many have one cause, the first stands for the rest.
func Fold(problems []Problem) []Problem {
	cause := func(p Problem) string { return string(p.Sort) + " " + string(p.Code) + " " + p.Fix }
	alike := map[string][]Problem{}
	for _, p := range problems {
		if p.Code != "" {
			alike[cause(p)] = append(alike[cause(p)], p)
		}
	}
	var folded []Problem
	for _, p := range problems {
		if group := alike[cause(p)]; len(group) > maxAlike {
			if p.Key() != group[0].Key() {
				continue
			}
			p.Title, p.Others = fmt.Sprintf("%s, and %d more like it", p.Title, len(group)-1), group[1:]
		}
		folded = append(folded, p)
	}
	return folded
}
