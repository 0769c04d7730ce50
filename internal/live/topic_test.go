package live

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"hongbao/internal/packet"
)

const crowd = 10_000

// stage is a topic with a crowd of watchers.
type stage struct {
	*topic[packet.Packet]
	feeds   []*Feed[packet.Packet]
	version int
}

func onStage(t *testing.T, test func(*testing.T, *stage)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{topic: startTopic(&packet.Packet{Progress: packet.Progress{State: packet.Open}}, func(p *packet.Packet) standing {
			return standing{version: p.Version, closed: p.Closed()}
		})}
		for range crowd {
			s.feeds = append(s.feeds, &s.join().feed)
		}
		s.read()
		test(t, s)
		close(s.deserted)
		time.Sleep(time.Minute) // for it to end
	})
}

// change offers a new state, and lets some time pass.
func (s *stage) change(state packet.State, pause time.Duration) {
	s.version++
	s.offer(&packet.Packet{Progress: packet.Progress{Version: s.version, State: state}})
	time.Sleep(pause)
	synctest.Wait()
}

// read empties the feeds, and counts those that held a state and those that held the latest.
func (s *stage) read() (told, current int) {
	for _, feed := range s.feeds {
		if state, _ := feed.take(); state != nil {
			if told++; state.Version == s.version {
				current++
			}
		}
	}
	return told, current
}

func TestARushReachesEveryWatcherInTurnAndItsEndAllAtOnce(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		const halfway = crowd / watchersPerStep / 2
		for range halfway {
			s.change(packet.Open, step)
		}
		told, _ := s.read()
		assert.InDelta(t, crowd/2, told, watchersPerStep)
		for range 2 * halfway {
			s.change(packet.Open, step)
		}
		told, _ = s.read()
		assert.Equal(t, crowd, told)

		s.change(packet.Open, lull+2*step)
		_, current := s.read()
		assert.Equal(t, crowd, current)
	})
}

func TestARushThatStopsAndStartsIsStillPacedButItsClosingIsNot(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		total := 0
		for range 20 {
			s.change(packet.Open, 2*lull)
			told, _ := s.read()
			total += told
		}
		assert.Less(t, total, 4*crowd)

		s.change(packet.SoldOut, step)
		_, current := s.read()
		assert.Equal(t, crowd, current)
		_, ended := s.feeds[0].take()
		assert.True(t, ended)
	})
}
