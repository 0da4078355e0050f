// Package secret keeps credentials out of what the program writes, and seals
// the ones that have to be stored.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// minLength keeps a placeholder such as "x" from blanking ordinary words.
const minLength = 6

// A Scrubber removes known secrets from text. Its zero value knows none.
type Scrubber struct {
	mu    sync.Mutex
	forms []string
}

// Add makes s remove secret, as it is and in the encodings that a server or a
// library might echo it in.
func (s *Scrubber) Add(secret string) {
	if len(secret) < minLength {
		return
	}
	quoted, _ := json.Marshal(secret) // A string cannot fail.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forms = append(s.forms,
		secret,
		url.QueryEscape(secret),
		url.PathEscape(secret),
		html.EscapeString(secret),
		string(quoted[1:len(quoted)-1]),
		hex.EncodeToString([]byte(secret)),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
		base64.RawURLEncoding.EncodeToString([]byte(secret)),
	)
	// Longest first, so that a secret inside another leaves nothing behind.
	slices.SortStableFunc(s.forms, func(a, b string) int { return len(b) - len(a) })
}

// Scrub returns text with every known secret replaced by "***".
func (s *Scrubber) Scrub(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, "***")
	}
	return text
}

// maxBrief is the most characters of someone else's message that are kept.
const maxBrief = 600

// Brief makes someone else's message fit to keep: scrubbed, on one line and
// short.
func (s *Scrubber) Brief(message string) string {
	return Shorten(strings.Join(strings.Fields(s.Scrub(message)), " "), maxBrief)
}

// Shorten cuts text after limit characters. Scrub it first, or half a secret
// could survive the cut.
func Shorten(text string, limit int) string {
	for at := range text {
		if limit--; limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

const keySize = 32

// A Key seals renewed tokens with AES-256-GCM.
type Key struct{ aead cipher.AEAD }

// NewKey returns a fresh value for the state-key setting.
func NewKey() string {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.EncodeToString(key)
}

// ParseKey reads the state-key setting.
func ParseKey(text string) (*Key, error) {
	raw, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(raw) != keySize {
		return nil, errors.New("want 32 random bytes in base64; make them with `openssl rand -base64 32`")
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Key{aead}, err
}

// Seal encrypts plain. The result opens only for the same purpose, so that it
// cannot be moved to another account's record.
func (k *Key) Seal(plain []byte, purpose string) string {
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, plain, []byte(purpose)))
}

// Open undoes Seal.
func (k *Key) Open(sealed, purpose string) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return nil, err
	}
	return k.aead.Open(nil, nil, raw, []byte(purpose))
}

// Tag tells one credential from the next in a public ledger. At 32 bits it is
// far too short to recover a secret from.
func Tag(parts ...string) string {
	sum := sha256.Sum256([]byte("omni-publish credential\x00" + strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}
