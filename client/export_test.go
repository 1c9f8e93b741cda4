package client

func (s *Session) PagesID() string { return s.pages.id }
