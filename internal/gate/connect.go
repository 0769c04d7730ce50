package gate

import (
	"errors"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Connect makes a client for one node (redis://), Sentinel (redis+sentinel://) or
// a cluster (redis+cluster://); rediss in place of redis adds TLS. It does not dial.
//
// The client neither repeats commands nor dials twice: a grab is quicker without Redis.
func Connect(rawURL string) (redis.UniversalClient, error) {
	address, err := url.Parse(rawURL)
	if err != nil {
		return nil, errors.New("not a URL; percent-encode the password") // err's text holds the password
	}
	var topology string
	address.Scheme, topology, _ = strings.Cut(address.Scheme, "+")
	switch topology {
	case "":
		options, err := redis.ParseURL(address.String())
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
		return redis.NewClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(address.String())
		if err != nil {
			return nil, err
		}
		if options.MasterName == "" {
			return nil, errors.New("a Sentinel URL needs ?master_name=")
		}
		options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
		return redis.NewFailoverClient(options), nil
	case "cluster":
		options, err := redis.ParseClusterURL(address.String())
		if err != nil {
			return nil, err
		}
		options.ContextTimeoutEnabled, options.MaxRedirects, options.DialerRetries = true, 1, 1
		return redis.NewClusterClient(options), nil
	default:
		return nil, errors.New("the scheme must be redis or rediss, alone or with +sentinel or +cluster")
	}
}
