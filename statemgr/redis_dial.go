package statemgr

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// ErrRedisURL means that redis_url cannot be read. It never quotes the URL,
// which may hold a password.
var ErrRedisURL = errors.New("redis_url is not a Redis URL; write redis://[user:password@]host:port[/db], " +
	"rediss:// for TLS, redis+sentinel://host:port?master_name=NAME&addr=host:port or " +
	"redis+cluster://host:port?addr=host:port, " +
	"with special characters in the password percent-encoded")

// redisTimeout bounds each dial, read and write, so that a dead server costs a
// cycle and no more.
const redisTimeout = 3 * time.Second

func init() {
	logging.Disable() // its messages repeat the errors that it returns
}

// OpenRedis returns a client of a single server, a Sentinel group or a Cluster. It connects
// when it is used.
func OpenRedis(rawURL string) (redis.UniversalClient, error) {
	client, err := newRedisClient(rawURL)
	if err != nil {
		return nil, ErrRedisURL
	}
	return client, nil
}

// DialRedis is OpenRedis, and makes sure that the server answers.
func DialRedis(ctx context.Context, rawURL string) (redis.UniversalClient, error) {
	client, err := OpenRedis(rawURL)
	if err != nil {
		return nil, err
	}
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close()
		return nil, ExplainRedis(err)
	}
	return client, nil
}

func newRedisClient(rawURL string) (redis.UniversalClient, error) {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	scheme, topology, _ := strings.Cut(u.Scheme, "+")
	query := u.Query()
	for _, name := range []string{"dial_timeout", "read_timeout", "write_timeout"} {
		if !query.Has(name) {
			query.Set(name, redisTimeout.String())
		}
	}
	u.Scheme, u.RawQuery = scheme, query.Encode()
	switch topology {
	case "":
		opts, err := redis.ParseURL(u.String())
		if err != nil {
			return nil, err
		}
		opts.ContextTimeoutEnabled, opts.DialerRetries = true, 1
		return redis.NewClient(opts), nil
	case "sentinel":
		opts, err := redis.ParseFailoverURL(u.String())
		if err != nil || opts.MasterName == "" {
			return nil, errors.Join(err, ErrRedisURL)
		}
		// The URL's own login is the sentinels'. It serves the data servers
		// too, unless the query gives theirs.
		if opts.Password == "" {
			opts.Username, opts.Password = opts.SentinelUsername, opts.SentinelPassword
		}
		opts.Dialer = dialAnyNode(opts.TLSConfig, opts.DialTimeout)
		opts.ContextTimeoutEnabled = true
		return redis.NewFailoverClient(opts), nil
	case "cluster":
		opts, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		opts.Dialer = dialAnyNode(opts.TLSConfig, opts.DialTimeout)
		opts.ContextTimeoutEnabled = true
		return redis.NewClusterClient(opts), nil
	}
	return nil, ErrRedisURL
}

// dialAnyNode takes a certificate for the server's own name, or else for the host in
// the URL: hosted clusters announce bare IP addresses under that host's certificate.
// Without TLS it returns nil, which leaves dialling to the client.
func dialAnyNode(
	config *tls.Config, timeout time.Duration,
) func(ctx context.Context, network, addr string) (net.Conn, error) {
	if config == nil {
		return nil
	}
	ownName := config.Clone()
	ownName.ServerName = ""
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		dialer := &net.Dialer{Timeout: timeout}
		conn, err := (&tls.Dialer{NetDialer: dialer, Config: ownName}).DialContext(ctx, network, addr)
		if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName && config.ServerName != "" {
			return (&tls.Dialer{NetDialer: dialer, Config: config}).DialContext(ctx, network, addr)
		}
		return conn, err
	}
}

// CheckScripts refuses a server that will not run a script on a key, since every commit is one.
func CheckScripts(ctx context.Context, client redis.UniversalClient, key string) error {
	return ExplainRedis(redis.NewScript("return redis.call('EXISTS', KEYS[1])").Run(ctx, client, []string{key}).Err())
}

// DurabilityWarnings says how the server could lose the agent's state. It reads
// INFO, which hosted servers allow where they block CONFIG.
func (r *RedisStore) DurabilityWarnings(ctx context.Context) []string {
	var server redis.Cmdable = r.client
	if cluster, ok := r.client.(*redis.ClusterClient); ok {
		if master, err := cluster.MasterForKey(ctx, r.identity.Key()); err == nil {
			server = master
		}
	}
	text, err := server.Info(ctx).Result()
	if err != nil && deniedByACL(err) {
		return []string{"the ACL of the user in redis_url forbids INFO, " +
			"so whether Redis keeps its data on disk cannot be checked; " +
			"grant it +info, or make sure yourself that Redis has an append-only file and evicts nothing"}
	}
	if err != nil {
		return []string{"Redis does not say whether it keeps its data on disk; " +
			"make sure that it has an append-only file and evicts nothing"}
	}
	info := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[name] = value
	}
	var warnings []string
	if info["aof_enabled"] == "0" {
		warnings = append(warnings, "Redis has no append-only file, "+
			"so a crash can lose an hour of state or all of it; set appendonly yes and appendfsync always")
	}
	if policy := info["maxmemory_policy"]; policy != "" && policy != "noeviction" {
		warnings = append(warnings, fmt.Sprintf("Redis may evict the agent's keys (maxmemory-policy is "+
			"%s); set maxmemory-policy noeviction", policy))
	}
	return warnings
}
