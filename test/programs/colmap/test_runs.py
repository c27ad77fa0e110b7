"""A run that is stopped, fails to write, is large, or is spread over a cluster."""

import gc
import resource
import signal
import subprocess
import sys
import time
import weakref
from unittest import mock

from support import COMMAND, MAX_IMAGES, Case, contents, pairs_of, query, street
from svmcv.colmap import features

# The command, slowed so that a signal finds it at work on any machine.
SLOW_COMMAND = """
import sys, time
from svmcv.colmap import main, matching
match_pair, matching.COMMIT_PERIOD = matching.match_pair, 0
matching.match_pair = lambda *pair: time.sleep(0.1) or match_pair(*pair)
sys.exit(main())
"""


class Runs(Case):
    def setUp(self):
        super().setUp()
        self.create(street(9, 250))
        self.run_command()
        self.expected = contents(self.path)
        self.create(street(9, 250))

    def assert_resumes(self):
        matches, geometries = contents(self.path)
        self.assertEqual([row[0] for row in matches], [row[0] for row in geometries])
        self.assertIn(len(matches), range(1, 36))
        self.assertIn(f"matched {36 - len(matches)} of {36 - len(matches)}", self.run_command())
        self.assertEqual(contents(self.path), self.expected)

    def stop(self, how):
        command = [sys.executable, "-c", SLOW_COMMAND, self.path, "--threads=1"]
        with subprocess.Popen(
            command,
            stderr=subprocess.PIPE,
            text=True,
            # A shell starts its background jobs deaf to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            while not pairs_of(self.path) and process.poll() is None:
                time.sleep(0.02)
            process.send_signal(how)
            return process.communicate()[1], process.returncode

    def test_resumes_after_ctrl_c(self):
        said, status = self.stop(signal.SIGINT)
        self.assertEqual(status, 130, said)
        self.assertNotIn("Traceback", said)
        self.assertIn("Run the same command to resume", said)
        self.assert_resumes()

    def test_resumes_after_a_kill(self):
        self.assertEqual(self.stop(signal.SIGKILL)[1], -signal.SIGKILL)
        self.assert_resumes()

    def test_a_second_run_matches_nothing(self):
        self.assertIn("matched 36 of 36 pairs", self.run_command())
        with mock.patch("svmcv.colmap.matching.match_pair", side_effect=AssertionError):
            self.assertIn("skipping 36 of 36 pairs", self.run_command())
        self.assertEqual(contents(self.path), self.expected)

    def test_a_pair_that_the_user_emptied_stays_empty(self):
        self.run_command("--window", 2)
        emptying = "UPDATE two_view_geometries SET rows = 0, data = NULL WHERE pair_id = ?"
        query(self.path, emptying, MAX_IMAGES + 2)
        self.assertIn("35 pairs match", self.run_command())
        self.assertEqual(pairs_of(self.path, "NOT rows"), {(1, 2)})

    def test_a_write_that_fails_leaves_no_half_of_a_pair(self):
        query(
            self.path,
            f"""CREATE TRIGGER fault BEFORE INSERT ON matches WHEN new.pair_id = {MAX_IMAGES + 5}
            BEGIN SELECT raise(ABORT, 'the disk broke'); END""",
        )
        with mock.patch("svmcv.colmap.matching.COMMIT_PERIOD", 0):
            self.assertIn("the disk broke", self.run_command(status=1))
        query(self.path, "DROP TRIGGER fault")
        self.assert_resumes()

    def test_a_full_disk_leaves_the_database_as_it_was(self):
        self.run_command("--window", 1)
        before = contents(self.path)
        done = subprocess.run(
            [*COMMAND, self.path],
            capture_output=True,
            text=True,
            # Room for SQLite's shared memory, and none for the log of the new pairs.
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**15, 2**15)),
        )
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "error: .*disk")
        self.assertEqual(contents(self.path), before)
        self.assert_resumes()

    def test_a_cluster_gives_the_same_database(self):
        with self.cluster() as address:
            self.run_command("--scheduler", address)
        self.assertEqual(contents(self.path), self.expected)

        self.create(street(2, 50))
        with mock.patch("svmcv.colmap.workers.CONNECT_TIMEOUT", 0.2):
            self.assertIn("cannot reach a Dask", self.run_command("--scheduler", address, status=1))

    def test_a_cluster_needs_dask(self):
        with mock.patch.dict(sys.modules, distributed=None):
            said = self.run_command("--scheduler", "scheduler.invalid", status=1)
        self.assertIn("needs Dask", said)


class Memory(Case):
    def test_the_images_in_memory_do_not_grow_with_the_collection(self):
        alive, counts = set(), []

        def prepare(image):
            prepared = features.prepare(image)
            alive.add(id(prepared))
            weakref.finalize(prepared, alive.discard, id(prepared))
            counts.append(len(alive))
            return prepared

        self.create(street(40, 20))
        gc.disable()  # images must go at once, and not wait for a collection
        self.addCleanup(gc.enable)
        with mock.patch.multiple("svmcv.colmap.matching", BLOCK_SIZE=4, prepare=prepare):
            self.run_command("--threads", 1)
        self.assertEqual(len(pairs_of(self.path)), 40 * 39 // 2)
        self.assertLessEqual(max(counts), 16)
