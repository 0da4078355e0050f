// Package extract makes Markdown of an article's rendered page. It makes no
// request, and knows no generator and no platform.
package extract

import (
	"bytes"
	"errors"
	"fmt"

	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// An Input is a page, and what is known of the article on it.
type Input struct {
	// Page is HTML in UTF-8, and URL its address.
	Page []byte
	URL  string
	// Title is the article's. A heading that repeats it is left out.
	Title string
	// Source is the article's Markdown, whose words help to find it. It may be "".
	Source string
	// Selector is content-selector, or "".
	Selector string
}

// A Result is an article's body.
type Result struct {
	Markdown string
	// Warnings say what could not be carried over, and the fix.
	Warnings []string
}

// Article returns the body of the article on a page.
func Article(in Input) (Result, error) {
	page, err := html.Parse(bytes.NewReader(in.Page))
	if err != nil {
		return Result{}, fmt.Errorf("the page cannot be read: %w", err)
	}
	selectors := []string{"article", "main"}
	if in.Selector != "" {
		selectors = []string{in.Selector}
	}
	for _, selector := range selectors {
		if err := CheckSelector(selector); err != nil {
			return Result{}, err
		}
		if element := cascadia.Query(page, cascadia.MustCompile(selector)); element != nil {
			text, err := htmltomarkdown.ConvertNode(element, converter.WithDomain(in.URL))
			return Result{Markdown: string(text) + "\n"}, err
		}
	}
	return Result{}, errors.New("the article's element was not found on the page; name it with content-selector")
}

// CheckSelector says why selector cannot be a content-selector, if it cannot.
func CheckSelector(selector string) error {
	if _, err := cascadia.Compile(selector); err != nil {
		return fmt.Errorf("%q is not a CSS selector (%w); write one such as \"article .content\"", selector, err)
	}
	return nil
}
