"""Plans by crew-days or money, in which choosing the visits and routing them is one problem."""
