package load

import "bytes"

// Text finds the first string that follows key, such as `"id":"`, and returns it with the rest of
// the body. Decoding whole answers would cost the generator more than sending the requests.
func Text(body []byte, key string) (text, rest []byte) {
	_, rest, _ = bytes.Cut(body, []byte(key))
	text, rest, _ = bytes.Cut(rest, []byte(`"`))
	return text, rest
}

// Number is like Text for a whole number after a key such as `"seat":`. It returns -1 if there is none.
func Number(body []byte, key string) (number int64, rest []byte) {
	_, rest, _ = bytes.Cut(body, []byte(key))
	digits := 0
	for ; digits < len(rest) && '0' <= rest[digits] && rest[digits] <= '9'; digits++ {
		number = number*10 + int64(rest[digits]-'0')
	}
	if digits == 0 {
		return -1, rest
	}
	return number, rest[digits:]
}
