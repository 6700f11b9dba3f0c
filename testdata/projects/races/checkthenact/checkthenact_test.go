package checkthenact

import "testing"

func TestRace(t *testing.T) {
	store := New()
	store.Login("token", "ada")
	user := make(chan string, 1)
	go func() { user <- store.User("token") }()
	store.Logout("token")
	if got := <-user; got != "ada" && got != "guest" {
		t.Fatalf("User() = %q", got)
	}
}
