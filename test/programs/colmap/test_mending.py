"""A run on a database that svmcv 0.2 has matched."""

import numpy as np
from support import (
    MAX_IMAGES,
    Case,
    contents,
    courtyard,
    pairs_of,
    pure_rotation,
    query,
    read_pair,
    street,
    time_stamp,
)


class OldRows(Case):
    def age(self):
        """Writes zeros and no rotation for what is unknown."""
        query(
            self.path,
            """UPDATE two_view_geometries SET F = ifnull(F, zeroblob(72)),
            E = ifnull(E, zeroblob(72)), H = ifnull(H, zeroblob(72)), qvec = ifnull(qvec, ?),
            tvec = ifnull(tvec, zeroblob(24)) WHERE coalesce(F, H) IS NOT NULL""",
            np.array([1.0, 0, 0, 0]).tobytes(),
        )

    def test_zeros_and_the_identity_become_null(self):
        scenes = (
            street(3),
            street(2, relief=0),
            pure_rotation(),
            time_stamp(),
            courtyard((0, 12), 180),
        )
        for scene in scenes:
            for prior in (True, False):
                self.create(scene, prior=prior)
                self.run_command()
                expected = contents(self.path)
                self.age()
                self.assertNotEqual(contents(self.path), expected)
                self.run_command()
                self.assertEqual(contents(self.path), expected)

    def test_rows_of_other_programs_stay(self):
        self.create(street(2), prior=False)
        self.run_command()
        self.age()
        query(self.path, "DROP TABLE svmcv_pairs")
        theirs = contents(self.path)
        self.run_command()
        self.assertEqual(contents(self.path), theirs)

    def match_as_unknown_camera(self, model, params):
        self.create(street(3), prior=False)
        self.run_command()
        self.age()
        change = "UPDATE cameras SET model = ?, params = ?, prior_focal_length = 1"
        query(self.path, change, model, np.array(params, float).tobytes())

    def test_pairs_with_a_lens_are_verified_again_even_outside_the_selection(self):
        self.match_as_unknown_camera(8, [500, 320, 240, 0.35])  # near to a pinhole
        self.run_command("--window", 1)
        self.assertEqual(read_pair(self.path, (1, 3))[0], 2)
        self.assert_matched((1, 3))

    def test_a_panorama_keeps_only_its_matches(self):
        self.match_as_unknown_camera(17, [640, 480])
        self.run_command()
        self.assertEqual(pairs_of(self.path), set())
        self.assertEqual(contents(self.path)[0][0][0], MAX_IMAGES + 2)
