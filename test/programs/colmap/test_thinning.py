"""--max-matches."""

import numpy as np
from support import Case, contents, courtyard, pairs_of, query, read_pair, street


class FewerMatches(Case):
    def test_they_are_spread_shared_between_pairs_and_given_back(self):
        scene = street(3, 1500)
        scene.points[:1000, :2] /= 6  # two thirds crowd into the middle
        self.create(scene)
        self.run_command()
        expected = contents(self.path)
        self.assertIn("3 pairs match, and 0 more", self.run_command("--max-matches", 100))
        self.assertEqual(contents(self.path)[0], expected[0])
        seen = [self.seen[1][read_pair(self.path, (1, other))[1][:, 0]] for other in (2, 3)]
        self.assertEqual([len(points) for points in seen], [100, 100])
        self.assertLess(np.mean(seen[0] < 1000), 0.2)
        self.assertGreater(len(np.intersect1d(*seen)), 60)
        self.run_command()
        self.assertEqual(contents(self.path), expected)

    def test_the_check_still_sees_all_inliers(self):
        self.create(courtyard((0, 12), 180))
        self.run_command("--max-matches", 20)
        expected = contents(self.path)
        self.create(courtyard((0, 12), 180))
        self.run_command("--max-matches", 30, "--keep-inconsistent")
        self.run_command("--max-matches", 20)
        self.assertEqual(contents(self.path), expected)

    def test_a_pair_that_the_user_emptied_stays_empty(self):
        self.create(street(2))
        self.run_command("--max-matches", 20)
        query(self.path, "UPDATE two_view_geometries SET rows = 0, data = NULL")
        self.run_command("--keep-inconsistent")
        self.assertEqual(pairs_of(self.path, "rows"), set())
