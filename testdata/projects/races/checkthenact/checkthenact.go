// Package checkthenact keeps the sessions of signed-in users.
package checkthenact

import "sync"

type session struct{ user string }

type Store struct {
	mu       sync.Mutex
	sessions map[string]*session
}

func New() *Store { return &Store{sessions: map[string]*session{}} }

func (s *Store) Login(token, user string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[token] = &session{user: user}
}

func (s *Store) Logout(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, token)
}

func (s *Store) User(token string) string {
	s.mu.Lock()
	_, ok := s.sessions[token]
	s.mu.Unlock() // window
	if !ok {      // window
		return "guest"
	}
	s.mu.Lock() // window
	defer s.mu.Unlock()
	return s.sessions[token].user
}
