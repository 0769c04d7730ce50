package packet

import (
	"slices"
	"time"
)

// Caller is who a verified token says is calling.
type Caller struct {
	Subject   string
	Service   bool // the host's backend
	Groups    []string
	ExpiresAt time.Time
}

// ActsFor is the user that a call is for, given the argument that may name one.
func (c *Caller) ActsFor(field string, named *string) (string, error) {
	switch {
	case named == nil && c.Service:
		return "", Invalid(field, "is needed: a service token must name the user that it acts for")
	case named == nil:
		return c.Subject, nil
	}
	if err := CheckName(field, *named); err != nil {
		return "", err
	}
	if !c.Service && *named != c.Subject {
		return "", &Error{Forbidden, field, field + " names another user, which takes a service token"}
	}
	return *named, nil
}

// MustBeService refuses users.
func (c *Caller) MustBeService() error {
	if !c.Service {
		return Errorf(Forbidden, "this takes a service token")
	}
	return nil
}

// MustReach refuses a user who is not in the group.
func (c *Caller) MustReach(groupID string) error {
	if err := CheckName("groupId", groupID); err != nil {
		return err
	}
	if !c.Reaches(groupID) {
		return &Error{Forbidden, "groupId", "groupId is not one of this token's groups"}
	}
	return nil
}

// Reaches reports whether a group is open to the caller. No group is open to all.
func (c *Caller) Reaches(groupID string) bool {
	return groupID == "" || c.Service || slices.Contains(c.Groups, groupID)
}

// Owns reports whether the caller is that user, or the service.
func (c *Caller) Owns(userID string) bool { return c.Service || c.Subject == userID }

// Sees reports whether the caller sees the packet even without a share of it.
func (c *Caller) Sees(t *Terms) bool { return c.Reaches(t.GroupID) || c.Owns(t.SenderID) }

// SeesAllRecords reports whether one who sees the packet sees others' shares too.
func (c *Caller) SeesAllRecords(t *Terms) bool { return !t.PrivateRecords || c.Owns(t.SenderID) }
