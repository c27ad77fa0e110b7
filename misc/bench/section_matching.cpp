// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

// match() beside a full search, on collages of the sample images.

namespace svmcv_test {
namespace {

const Names COLLAGE_PHOTOS = {
    "starry_night.jpg", "baboon.jpg", "leuvenB.jpg", "squirrel_cls.jpg", "aero1.jpg",
    "rubberwhale1.png", "aloeL.jpg",  "messi5.jpg",  "fruits.jpg",       "left.jpg"};
const Size TILE(640, 480);

//! An object counts if the full search has this many of its matches, and is lost with under half.
const int MIN_OBJECT = 10;

struct CollageFamily
{
    std::string name;
    double scale, tilt;     //!< Of the background. Without a scale, the images share none.
    std::vector<int> sides; //!< Of the squares that move before it, in px.
};

const std::vector<CollageFamily> COLLAGE_FAMILIES = {{"plane", 1.1, 0.25, {}},
                                                     {"waves", 1, 0.1, {}},
                                                     {"zoom", 0.55, 0.1, {}},
                                                     {"objects", 1, 0.1, {340, 280, 220}},
                                                     {"small movers", 1, 0.1, {130, 110, 90, 70}},
                                                     {"small object", 0, 0, {160}},
                                                     {"copies", 0, 0, {320}},
                                                     {"30% overlap", 0, 0.1, {}},
                                                     {"unrelated", 0, 0, {}}};

//! Each object of an image has a quadrant to itself.
Point2d placeIn(int quadrant, RNG& rng)
{
    const int column = quadrant % 2, row = quadrant / 2 % 2;
    return Point2d((column + 0.5) * TILE.width, (row + 0.5) * TILE.height) + randomStep(rng, 0, 30);
}

//! Pastes a square of another photograph into both images. A template is image 1 by itself, and
//! has three copies.
void addSquare(PairBuilder& pair, int side, int quadrant, bool isTemplate)
{
    const Mat texture = pair.nextCollage(1)(boxAround(centreOf(frameOf(TILE)), side, side));
    Point corner;
    if (isTemplate)
        pair.image1 = texture.clone();
    else
        corner = placeIn(quadrant, pair.rng) - Point2d(side, side) / 2;
    texture.copyTo(pair.image1(Rect(corner, texture.size())));
    for (int copy = 1; copy <= (isTemplate ? 3 : 1); ++copy)
    {
        const Point2d place = placeIn(quadrant + copy, pair.rng);
        const double scale = pair.rng.uniform(0.75, 1.);
        const Matx33d H = randomHomography(pair.rng, frameOf(texture.size()), place, scale, 0.1);
        paste(texture, H, pair.image2);
        pair.addPlane(H * translation(-corner));
    }
}

//! Two tiles a side have texture for 4,000 features, and three for 20,000.
SamplePair collagePair(const CollageFamily& family, int seed, int tiles)
{
    PairBuilder pair(COLLAGE_PHOTOS, seed, 1, TILE * tiles, tiles);
    const Rect2d frame = pair.frame;
    pair.name = family.name;
    if (family.scale > 0)
    {
        const Point2d centre = centreOf(frame) + randomStep(pair.rng, 0, 0.05 * frame.width);
        const Warp view =
            warpOf(randomHomography(pair.rng, frame, centre, family.scale, family.tilt));
        pair.setBackground(family.name == "waves" ? withWaves(pair.rng, view, pair.size) : view);
    }
    else if (family.name == "30% overlap")
    {
        const Matx33d aside = translation(Point2d(0.7 * frame.width, 0));
        pair.setBackground(aside * perspective(pair.rng, frame, family.tilt));
        const Range covered(cvRound(0.3 * frame.width), pair.size.width);
        pair.nextCollage(tiles).colRange(covered).copyTo(pair.image1.colRange(covered));
    }
    else if (family.name != "copies")
        pair.image1 = pair.nextCollage(tiles);
    for (size_t i = 0; i < family.sides.size(); ++i)
        addSquare(pair, family.sides[i], static_cast<int>(i), family.name == "copies");
    return pair.finish(1, 6, 0.8);
}

Row compareMatchers(const Bench& bench, const SamplePair& pair, const std::string& detector,
                    int count)
{
    const Features features = pair.detect(detector, count);
    const auto filter = svmcv::CorrespondenceViewFilter::create();
    std::vector<DMatch> guidedMatches, fullMatches;
    std::vector<std::vector<DMatch>> rows;
    const std::vector<double> ms = bench.bestTimes(
        {[&] { features.match(*filter, guidedMatches); }, [&] { rows = features.fullSearch(); }});
    filter->filterKnnMatches(features.keypoints1, features.keypoints2, rows, fullMatches);

    const Scene guided = pair.labelled(sceneOf(features, guidedMatches), "", detector);
    const Scene full = pair.labelled(sceneOf(features, fullMatches), "", detector);
    const auto countIn = [](const Scene& scene, int label) {
        return std::count(scene.labels.begin(), scene.labels.end(), label);
    };
    int objects = 0, lost = 0;
    for (int label = RIGHT; label <= static_cast<int>(pair.surfaces.size()); ++label)
        if (countIn(full, label) >= MIN_OBJECT)
        {
            ++objects;
            lost += 2 * countIn(guided, label) < countIn(full, label);
        }
    const double right = guided.countRight(), decided = right + countIn(guided, WRONG);
    // The comparisons mean nothing unless the full search matches.
    const auto relative = [&](const Cell& cell) { return onlyIf(full.countRight() > 0, cell); };
    return {total(1),
            average(decided, 0),
            relative(ratio(100 * right, decided, 1)),

            relative(ratio(right, full.countRight(), 2)),
            relative(minimum(share(right, full.countRight()), 2)),
            relative(countOf(lost, objects)),
            average(ms[0]),
            ratio(ms[1], ms[0])};
}

void reportMatching(const Bench& bench, const std::vector<SamplePair>& pairs,
                    const std::string& detector, int count)
{
    Table table(format("matching-%s-%d", detector.c_str(), count),
                format("match() with %s features, about %d in each image", detector.c_str(), count),
                {"family", "pairs", "matches", "precision", "right / full", "least", "objects lost",
                 "ms", "times faster"});
    std::vector<Row> related;
    for (const SamplePair& pair : pairs)
    {
        const Row row = compareMatchers(bench, pair, detector, count);
        table.add(joined({pair.name}, row));
        if (!pair.surfaces.empty())
            related.push_back(row);
    }
    for (const Row& row : related)
        table.add(joined({"all related"}, row));
    bench.report(table);
}

void measureMatching(const Bench& bench)
{
    std::vector<SamplePair> pairs = {graffitiPair(), aloePair()};
    int seed = 0;
    for (const CollageFamily& family : COLLAGE_FAMILIES)
        for (const int step : {3, 4})
            pairs.push_back(collagePair(family, seed += step, 2));
    for (const char* detector : {"sift", "orb", "akaze"})
        reportMatching(bench, pairs, detector, 4000);
    reportMatching(bench, pairs, "orb", 500);
    pairs = {aloePair(), collagePair(COLLAGE_FAMILIES[0], 1, 3),
             collagePair(COLLAGE_FAMILIES[1], 2, 3)};
    for (const char* detector : {"sift", "orb"})
        reportMatching(bench, pairs, detector, 20000);
}

const bool registered =
    addSection("matching", "match() beside brute force; takes minutes", {measureMatching});

} // namespace
} // namespace svmcv_test
