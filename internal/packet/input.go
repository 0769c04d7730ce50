package packet

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on input.
const (
	MaxAmount     = 1_000_000_000_000
	MaxCount      = 1_000_000
	MaxRecipients = 1_000

	maxNameBytes       = 255 // user ids, group ids and idempotency keys
	maxCurrencyBytes   = 64
	maxGreetingChars   = 500
	maxPassphraseChars = 200
)

// ParseAmount reads a whole number of the smallest unit. The error names no
// field, since a scalar does not know where it stands.
func ParseAmount(text string) (int64, error) {
	if len(text) > maxNameBytes {
		return 0, Errorf(BadUserInput, "an amount is at most %d", int64(MaxAmount))
	}
	text = strings.TrimSpace(norm.NFKC.String(text))
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if hasPoint && isDigits(whole+fraction) {
		const advice = "an amount is a whole number of the currency's smallest unit"
		cents, err := strconv.ParseInt(whole+(fraction + "00")[:2], 10, 64)
		if err != nil || len(fraction) > 2 {
			return 0, Errorf(BadUserInput, advice+": write 19.90 as 1990")
		}
		return 0, Errorf(BadUserInput, advice+": write %s as %d", text, cents)
	}
	if !isDigits(text) {
		return 0, Errorf(BadUserInput, "an amount is digits alone, in the currency's smallest unit (1990 for 19.90), not %q", text)
	}
	amount, err := strconv.ParseInt(text, 10, 64)
	if err != nil || amount > MaxAmount {
		return 0, Errorf(BadUserInput, "an amount is at most %d", int64(MaxAmount))
	}
	return amount, nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func checkAmount(field string, amount int64) error {
	if amount < 1 || amount > MaxAmount {
		return Invalid(field, "must be from 1 to %d", int64(MaxAmount))
	}
	return nil
}

// CheckName checks a user's or a group's id. Outer spaces are refused rather
// than trimmed: to the host, "ann " may be someone other than "ann".
func CheckName(field, name string) error {
	if err := checkLabel(field, name, maxNameBytes); err != nil {
		return err
	}
	if strings.TrimSpace(name) != name {
		return Invalid(field, "must not start or end with a space")
	}
	return nil
}

func checkIdempotencyKey(key string) error { return checkLabel("idempotencyKey", key, maxNameBytes) }

// CleanCurrency gives a currency's stored form: no outer spaces, narrow and in capitals.
func CleanCurrency(typed string) (string, error) {
	if len(typed) <= maxNameBytes {
		typed = strings.TrimSpace(norm.NFKC.String(strings.ToUpper(norm.NFKC.String(typed))))
	}
	return typed, checkLabel("currency", typed, maxCurrencyBytes)
}

// checkLabel refuses what Postgres would, so that one bad label cannot fail a
// batch. U+FFFD is what a decoder leaves of broken text: it could merge two ids.
func checkLabel(field, label string, maxBytes int) error {
	switch {
	case len(label) > maxBytes:
		return Invalid(field, "is longer than %d bytes", maxBytes)
	case strings.TrimSpace(label) == "":
		return Invalid(field, "must not be empty")
	case strings.ContainsFunc(label, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }):
		return Invalid(field, "must be valid UTF-8 without control characters")
	default:
		return nil
	}
}

func checkText(field, text string, maxChars int) error {
	switch {
	case utf8.RuneCountInString(text) > maxChars:
		return Invalid(field, "is longer than %d characters", maxChars)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return Invalid(field, "must be valid UTF-8 without NUL")
	default:
		return nil
	}
}
