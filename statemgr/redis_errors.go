package statemgr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// errWrongType means that a key is in use for something else.
var errWrongType = errors.New("one of the agent's Redis keys holds something else, and was left as it is; " +
	"rename or delete it")

// errRedisFull means that Redis takes no writes for want of memory.
var errRedisFull = errors.New("the Redis server is full (it is at its maxmemory)")

// quotaSpent matches how hosted servers refuse a command once a plan's requests or bandwidth are used up.
var quotaSpent = regexp.MustCompile(`(?i)max (daily |monthly )?(requests?|commands?|bandwidth) limit|quota`)

// aclRules are enough for everything that the agent does.
const aclRules = "~* +@read +@write +@scripting +@transaction +@connection +time +info +cluster|slots"

// deniedByACL also knows how servers word a denial inside a script.
func deniedByACL(err error) bool {
	denials := []string{"NOPERM", "ACL failure", "The user executing the script"}
	return slices.ContainsFunc(denials, func(words string) bool { return strings.Contains(err.Error(), words) })
}

// ExplainRedis says that an error came from Redis, and what to do about it.
func ExplainRedis(err error) error {
	var reply redis.Error
	switch {
	case err == nil:
		return nil
	case !errors.As(err, &reply):
		return fmt.Errorf("cannot reach Redis (%w); check redis_url and that the server is up", err)
	case strings.Contains(err.Error(), "OOM command"):
		return fmt.Errorf("%w; raise maxmemory, or lower decision_retention and restart the agent, "+
			"which frees room", errRedisFull)
	case quotaSpent.MatchString(err.Error()):
		return fmt.Errorf("the hosted Redis has used up its plan's quota (%w); "+
			"move to a plan that does not count commands, or to a Redis of your own", err)
	case strings.Contains(err.Error(), "READONLY"):
		return errors.New("the Redis server is a read-only replica; point redis_url at the master, or promote this one")
	case strings.Contains(err.Error(), "WRONGTYPE"):
		return errWrongType
	case strings.Contains(err.Error(), "NOAUTH"), strings.Contains(err.Error(), "WRONGPASS"):
		return fmt.Errorf("the Redis server refused the login (%w); check the user and password in redis_url", err)
	case deniedByACL(err):
		return fmt.Errorf("the ACL of the user in redis_url forbids what the agent needs (%w); "+
			"grant it with ACL SETUSER name %s", err, aclRules)
	}
	return fmt.Errorf("the Redis server refused a command (%w); check its memory, disk and role", err)
}
