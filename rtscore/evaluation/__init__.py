"""Plans: the written contract of an evaluation, with its tasks, systems and gates."""
