// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/jobs.hpp"

namespace svmcv_test {
namespace {

//! Pastes box.png into a large photograph, and matches in both directions.
void addPastedBoxes(Scenes& scenes, const std::string& family, const std::string& background,
                    int copies, double scale, const std::string& kind)
{
    RNG rng = seededRng(static_cast<int>(scenes.size()));
    const Mat box = samplePhoto("box.png");
    const Mat smoothBox = degraded(box, rng, 0.4 / scale, 0); // Against aliasing.
    Mat scene = samplePhoto(background, Size(1400, 1000));
    const std::string name = format("%d-at-%d-percent", copies, cvRound(100 * scale));
    SamplePair forward(name + "-from-box", box), backward(name + "-from-scene", Mat(), box);
    for (int copy = 0; copy < copies; ++copy)
    {
        const Point2d quadrant = Point(350 + copy % 2 * 700, 250 + copy / 2 * 500);
        const Point2d centre = quadrant + randomStep(rng, 0, 50);
        const Matx33d placement = randomHomography(rng, frameOf(box.size()), centre, scale, 0.05);
        paste(smoothBox, placement, scene);
        forward.addPlane(placement);
        backward.addPlane(placement.inv());
    }
    forward.image2 = backward.image1 = degraded(scene, rng, 0, 2);
    scenes.push_back(forward.match(family, kind));
    scenes.push_back(backward.match(family, kind));
}

//! This pair has no published truth, so it is fitted to SIFT's matches.
void addBoxInClutter(Scenes& scenes)
{
    SamplePair pair("box-in-scene", samplePhoto("box_in_scene.png"), samplePhoto("box.png"));
    const Scene sift = pair.match("", "sift-ratio");
    pair.addPlane(findHomography(sift.points1, sift.points2, RANSAC, 3));
    for (const char* kind : {"orb-nn", "akaze-nn", "brisk-nn"})
        scenes.push_back(pair.match("job-clutter", kind));
}

//! Every second pair of frames gets a known shake.
void addVideoFrames(Scenes& scenes)
{
    const int gap = 3, spacing = 100, pairs = 6; // Frames, frames, and how many.
    RNG rng = seededRng(0);
    Mat first;
    forEachVideoFrame([&](int number, const Mat& frame) {
        if (number % spacing == 0)
            first = frame;
        if (number % spacing != gap || number >= pairs * spacing)
            return;
        const int shaken = number / spacing % 2;
        const Point2d centre = centreOf(frameOf(frame.size()));
        const Matx33d shake = similarity(centre, centre + randomStep(rng, 2, 5) * shaken,
                                         0.004 * shaken, 1 + 0.03 * shaken);
        SamplePair pair(format("vtest-%03d", number - gap), first,
                        pulled(frame, warpOf(shake.inv()), frame.size()));
        pair.addPlane(shake);
        scenes.push_back(pair.match("job-stabilise", "tracks"));
    });
}

//! Searches for each corner's best block nearby, as a video coder does.
Scene matchBlocks(const SamplePair& pair, int radius)
{
    const int block = 11, margin = radius + block; // px
    const Rect2d inner = shrunk(frameOf(pair.image1.size()), margin);
    std::vector<Point2f> corners;
    Scene blocks;
    goodFeaturesToTrack(pair.image1, corners, 1000, 0.01, block);
    for (const Point2f& corner : corners)
    {
        if (!inner.contains(corner))
            continue;
        const Rect patch(Point(corner) - Point(block / 2, block / 2), Size(block, block));
        const Rect window = patch - Point(radius, radius) + Size(2 * radius, 2 * radius);
        Mat likeness;
        Point best;
        matchTemplate(pair.image2(window), pair.image1(patch), likeness, TM_CCOEFF_NORMED);
        minMaxLoc(likeness, nullptr, nullptr, nullptr, &best);
        blocks.points1.push_back(corner);
        blocks.points2.push_back(corner + Point2f(best - Point(radius, radius)));
    }
    return pair.labelled(blocks, "job-scene-cut", "blocks");
}

void addSceneCut(Scenes& scenes, const std::string& before, const std::string& after)
{
    const int radius = 15; // px
    const Size size(640, 480);
    const SamplePair pair(before.substr(0, 4) + "-" + after.substr(0, 4), samplePhoto(before, size),
                          samplePhoto(after, size));
    for (const char* kind : {"sift-nn", "orb-nn"})
        scenes.push_back(pair.match("job-scene-cut", kind, radius));
    scenes.push_back(matchBlocks(pair, radius));
}

void addFacade(Scenes& scenes, int overlapPercent)
{
    RNG rng = seededRng(overlapPercent);
    const Mat building = samplePhoto("building.jpg");
    const int width = building.cols * (100 + overlapPercent) / 200, offset = building.cols - width;
    SamplePair pair(format("overlap-%d-percent", overlapPercent),
                    degraded(building.colRange(0, width), rng, 0, 2),
                    degraded(building.colRange(offset, building.cols), rng, 0, 2));
    pair.addPlane(translation(Point2d(-offset, 0)));
    for (const char* kind : {"sift-nn", "sift-ratio", "akaze-nn"})
        scenes.push_back(pair.match("job-facade", kind));
}

void addTextOverWall(Scenes& scenes)
{
    SamplePair pair = graffitiPair();
    pair.name = "text-over-graf";
    int baseline = 0;
    for (const char* line :
         {"Quick zephyrs blow, 1708", "VEXING DAFT JIM #2946", "& my sphinx (35%)"})
    {
        baseline += 150;
        for (const Mat& image : {pair.image1, pair.image2})
        {
            putText(image, line, Point(40, baseline), FONT_HERSHEY_COMPLEX, 1.5, 0, 7, LINE_AA);
            putText(image, line, Point(40, baseline), FONT_HERSHEY_COMPLEX, 1.5, 255, 2, LINE_AA);
        }
    }
    pair.addPlane(Matx33d::eye());
    for (const char* kind : {"sift-nn", "sift-ratio", "orb-nn", "akaze-nn"})
        scenes.push_back(pair.match("job-two-layers", kind));
}

//! Real flow has no truth here. It counts as right where the backward flow confirms it.
void addDenseFlow(Scenes& scenes)
{
    const int step = 2;           // px
    const double confirmed = 0.3; // px
    const SamplePair pair("rubberwhale", samplePhoto("rubberwhale1.png"),
                          samplePhoto("rubberwhale2.png"));
    Scene scene = pair.labelled(Scene(), "job-dense", "flow");
    for (int y = 0; y < scene.size1.height; y += step)
        for (int x = 0; x < scene.size1.width; x += step)
            scene.points1.push_back(Point(x, y));
    scene.points2 = follow("dis", pair.image1, pair.image2, scene.points1);
    const std::vector<Point2f> back = follow("dis", pair.image2, pair.image1, scene.points2);
    for (int i = 0; i < scene.count(); ++i)
    {
        const bool inside = Rect(Point(), scene.size2).contains(Point(scene.points2[i]));
        const bool returns = norm(back[i] - scene.points1[i]) < confirmed;
        scene.labels.push_back(inside && returns ? RIGHT : UNDECIDED);
    }
    scenes.push_back(scene);
}

//! In the families of jobGoals().
Scenes sampleJobs()
{
    Scenes scenes;
    addPastedBoxes(scenes, "job-small-object", "leuvenA.jpg", 1, 0.35, "sift-nn");
    addPastedBoxes(scenes, "job-small-object", "building.jpg", 1, 0.42, "sift-nn");
    addPastedBoxes(scenes, "job-small-object", "home.jpg", 1, 0.45, "orb-nn");
    addPastedBoxes(scenes, "job-small-object", "aero1.jpg", 1, 0.5, "sift-nn");
    addBoxInClutter(scenes);
    addPastedBoxes(scenes, "job-copies", "leuvenB.jpg", 2, 1, "sift-nn");
    addPastedBoxes(scenes, "job-copies", "fruits.jpg", 2, 0.8, "orb-nn");
    addPastedBoxes(scenes, "job-copies", "aero3.jpg", 4, 0.7, "sift-nn");
    addPastedBoxes(scenes, "job-copies", "home.jpg", 4, 0.9, "akaze-nn");
    addVideoFrames(scenes);
    addSceneCut(scenes, "aero1.jpg", "board.jpg");
    addSceneCut(scenes, "graf1.png", "starry_night.jpg");
    for (int overlapPercent : {10, 15})
        addFacade(scenes, overlapPercent);
    addTextOverWall(scenes);
    addDenseFlow(scenes);
    return scenes;
}

//! Adds a case to its job's row, and a row to `misses` for each wrong result of svmcv.
void addJobCase(Table& table, Table& misses, const std::string& name, const std::string& family,
                const Scene& scene)
{
    const Goal goal = jobGoals().at(family)[0];
    const std::string range = goal.least == goal.most ? format("%g", goal.most)
                              : goal.least > 0        ? format("%g or more", goal.least)
                                                      : format("at most %g", goal.most);
    Row row = {name, goal.figure + ": " + range};
    for (const std::string method : {"sheets", "sheets-points", "magsac-h"})
    {
        const Labels labels = runMethod(method, scene).labels;
        const std::string missed = missedGoals(family, scene, labels);
        if (!missed.empty() && method != "magsac-h")
            misses.rows.push_back({name, scene.name, method, missed});
        const Cell::Values sample = {goal.measure(scene, labels), double(missed.empty()), 1};
        row.push_back(statistic(sample, [](const Cell::Values& sums) {
            return format("%.3g (%g of %g)", sums[0] / sums[2], sums[1], sums[2]);
        }));
    }
    table.add(row);
}

void measureJobs(const Bench& bench)
{
    const Row columns = {"job", "right result", "sheets", "sheets-points", "magsac-h"};
    const std::string legend = ": the mean figure, and the cases with the right result";
    Table photos("jobs-photographs", "Jobs on photographs" + legend, columns);
    Table generated("jobs-generated", "Jobs on generated matches" + legend, columns);
    Table misses("jobs-missed", "Wrong results", {"job", "case", "method", "figures"});
    for (const Scene& scene : sampleJobs())
        addJobCase(photos, misses, scene.family.substr(scene.family.find('-') + 1), scene.family,
                   scene);
    std::sort(photos.rows.begin() + 1, photos.rows.end(),
              [](const Row& a, const Row& b) { return a[0].label < b[0].label; });
    bench.report(photos);

    const int moreSeeds = 3; // Times as many as the tests take.
    for (const Job& job : generatedJobs())
        for (int seed = 0; seed < moreSeeds * job.seeds; ++seed)
            addJobCase(generated, misses, job.name, job.family, job.make(seed));
    bench.report(generated);
    if (bench.worstCases > 0)
        bench.report(misses);
}

const bool registered =
    addSection("jobs", "Everyday jobs; --worst=1 lists wrong results", {measureJobs});

} // namespace
} // namespace svmcv_test
