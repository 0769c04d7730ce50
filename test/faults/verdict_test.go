package faults

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// rule is something that must hold of every run.
type rule string

const (
	answersAreKnown    rule = "every call ends in an acknowledgement or a lawful refusal"
	existsOnce         rule = "an acknowledged operation exists exactly once"
	refusalsMoveNone   rule = "a refused operation moves no money"
	nothingUnasked     rule = "nothing happens that nobody was told of"
	answersAreFinal    rule = "no answer is contradicted later"
	oneShareEach       rule = "a user has one share at most, and a share one user"
	enoughAskersSell   rule = "a packet or an unpaced round with enough askers sells out"
	termsHold          rule = "a packet keeps to its group, its opening, its recipients and its passphrase"
	moneyAddsUp        rule = "money adds up"
	feedIsComplete     rule = "the feed holds every event once, in order"
	feedOnlyGrows      rule = "nothing appears or vanishes behind a cursor"
	webhooksMatchFeed  rule = "the webhooks deliver exactly the feed's events"
	watchersReachFinal rule = "a watcher sees rising versions up to the final state"

	oneWinEach      rule = "an attempt wins once at most, and a share or code goes to one attempt"
	limitsHold      rule = "no user passes a limit"
	pausesHold      rule = "nobody wins between an answered pause and the resume"
	winsRollHits    rule = "a win rolls a hit under the revealed seed"
	refusalsAreTrue rule = "a call is refused only for a reason that held"

	blocksHold            rule = "nobody wins or spends between an answered block and the unblock"
	capsHold              rule = "nobody sends more than a cap"
	referencesAreUsedOnce rule = "a reference moves money once"
	revocationsAreExact   rule = "a revocation takes back once, no more than was won, and a restock keeps the count"

	erasuresHold    rule = "an erased user has one alias and an empty wallet, and their id is in no answer and gains nothing"
	archivesKeepAll rule = "what an archive takes is in its files and in the summaries, and the rest is kept"
)

const shownBreachesPerRule = 5

// verdict collects the breaches that the checks find. The checks read only the clients' log and
// what the public API shows.
type verdict struct {
	breaches map[rule][]string
}

// expect notes a breach unless ok, and returns ok.
func (v *verdict) expect(ok bool, broken rule, format string, args ...any) bool {
	if !ok {
		if v.breaches == nil {
			v.breaches = map[rule][]string{}
		}
		v.breaches[broken] = append(v.breaches[broken], fmt.Sprintf(format, args...))
	}
	return ok
}

func (v *verdict) report(t *testing.T) {
	t.Helper()
	for _, broken := range slices.Sorted(maps.Keys(v.breaches)) {
		breaches := v.breaches[broken]
		shown := breaches[:min(len(breaches), shownBreachesPerRule)]
		t.Errorf("%d breaches of %q:\n%s", len(breaches), broken, strings.Join(shown, "\n"))
	}
}
