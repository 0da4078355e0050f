package platform

// Articles says what a platform takes as an article.
type Articles struct{}
