// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "image_matcher.hpp"

#include "../base/sampling.hpp"
#include "../matching/matcher.hpp"

namespace cv {
namespace svmcv {
namespace {

//! How closely one attempt looks at an image.
struct Effort
{
    float area;   //!< the most pixels of the finest level
    float finest; //!< the least size of those, in the image's
    int levels, features;
    int sparseness; //!< the least pixels of the image for a feature, so small images are quick
};

//! Enough for most pairs.
const Effort QUICK = {4e5f, 1, 8, 2000, 95};

//! Small features suffer least from a change of viewpoint, so small images are enlarged.
const Effort THOROUGH = {12e5f, 0.5f, 8, 7000, 27};

//! Sensors share little fine detail. The levels allow for a scale of 2 either way.
const Effort ACROSS_SENSORS = {1e5f, 1, 3, 1500, 65};

//! For the view from the front. A tilted one has less area, and gets as many fewer features. All
//! views together have five times its area, so even a small image is reduced.
const Effort TILTED = {3e5f, 1.5f, 5, 2500, 220};

//! Between sensors a blob's surroundings say little, so its descriptor covers over twice the area.
const Layout SIGNLESS_LAYOUT = {6, 5.5f, true};

//! Further attempts seldom improve on so many aligned points.
const int CONVINCING_POINTS = 300;

//! Around some of an aligned model's points, squares of so many pixels are compared by blocks. The
//! points were chosen for their likeness, so the sum must reach a far higher significance.
const struct
{
    int count;
    float side, significance;
} SPOTS = {16, 68, 75};

//! The least factor of a frame that keeps a level within the effort.
float scaleFor(const Pyramid& image, const Effort& effort, const Matx22f& frame = Matx22f::eye())
{
    const double area = image.size().area() / std::abs(determinant(frame));
    return std::max(static_cast<float>(std::sqrt(area / effort.area)), effort.finest);
}

int featuresFor(const Pyramid& image, const Effort& effort)
{
    return std::min(effort.features, image.size().area() / effort.sparseness);
}

//! Of the piece with the most matches, of which there is one.
Proposal mainMapOf(const Model& model)
{
    std::vector<float> sizes(model.pieces.size());
    for (const int piece : model.keptPiece)
        ++sizes[piece];
    return planeOf(model, descendingOrder(sizes)[0]);
}

class ImageMatcher
{
public:
    ImageMatcher(const Pyramid& image1, const Pyramid& image2, const Settings& settings,
                 Learner learn)
        : images_{{&image1, &image2}}, settings_(settings), learn_(learn)
    {
    }

    //! From the cheap and usual attempts to the costly and rare ones.
    Model run()
    {
        if (matchOriented(QUICK) || matchOriented(THOROUGH))
            return best_;
        followGuess();
        // Blocks follow one plane, which says less of a rigid motion than fewer points at any
        // depth.
        if ((best_.aligned && settings_.method == METHOD_RIGID) ||
            (guess_.support > 0 && matchOnBlocks({guess_})) ||
            matchOnBlocks(proposeAcrossSensors()) || best_.aligned)
            return best_;
        // Seen so steeply, a plane is a small part of its image, and too few blocks would agree.
        const std::vector<Proposal> tilts = proposeTilts();
        if (!tilts.empty() && tilts[0].support > 2 * MIN_MATCHES)
        {
            guess_ = tilts[0];
            followGuess();
        }
        return best_;
    }

private:
    bool matchOriented(const Effort& effort)
    {
        // At a power of sqrt(2), every other level is one of the pyramid's own.
        const auto frameOf = [&](const Pyramid* image) {
            return Matx22f::eye() *
                   std::exp2(std::ceil(2 * std::log2(scaleFor(*image, effort))) / 2);
        };
        return matchDescriptors({{frameOf(images_[0]), frameOf(images_[1])}}, effort, true);
    }

    //! Undoes the rotation, scale and tilt of the guess, which descriptors then need not bear. Even
    //! a match to the wrong window of a facade has those about right. A better guess is tried too.
    void followGuess()
    {
        for (float tried = 0; guess_.support > tried && best_.kept.size() < CONVINCING_POINTS;)
        {
            tried = guess_.support;
            const Matx22f first = commonFrame(guess_.shape()), second = guess_.shape() * first;
            const float scale = std::max(scaleFor(*images_[0], THOROUGH, first),
                                         scaleFor(*images_[1], THOROUGH, second));
            matchDescriptors({{first * scale, second * scale}}, THOROUGH, false);
        }
    }

    //! Returns whether the best model so far convinces.
    bool matchDescriptors(const Both<Matx22f>& finest, const Effort& effort, bool oriented)
    {
        Both<std::vector<KeyPoint>> keypoints;
        Both<FeatureSet> features;
        for (int i = 0; i < 2; ++i)
        {
            const ScaleSpace space(*images_[i], finest[i], effort.levels, PLAIN_LAYOUT);
            const int count = featuresFor(*images_[i], effort);
            keypoints[i] = oriented ? space.detectOriented(count) : space.detect(count);
            features[i] = makeFeatureSet(KeypointList(keypoints[i]), space.describe(keypoints[i]),
                                         NORM_L2, "");
        }
        std::vector<DMatch> matches;
        Model model = matchFeatures(features[0], features[1], settings_, learn_, matches);
        if (matches.empty())
            return false;
        model = alignPyramids(*images_[0], *images_[1], model, settings_, learn_);
        if (static_cast<float>(model.kept.size()) > guess_.support)
            guess_ = mainMapOf(model);
        if (model.aligned && model.kept.size() > best_.kept.size() && holdsAtSpots(model))
            best_ = std::move(model);
        return best_.kept.size() >= CONVINCING_POINTS;
    }

    //! Small patches also align along any two outlines of one shape, as of two skulls. So the
    //! blocks around the points must agree too, under the affine map of each one's neighbours.
    bool holdsAtSpots(const Model& model) const
    {
        if (model.kept.size() <= SPOTS.count)
            return false;
        // A spot is square in the common frame, whose pixels are working units in large images.
        const double unit1 = std::max(model.frame1.unit, 1.),
                     unit2 = std::max(model.frame2.unit, 1.);
        const Matx22f frame =
            commonFrame(mainMapOf(model).shape() * (unit1 / unit2)) * (unit1 * SPOTS.side / 2);
        const Point2f half(std::hypot(frame(0, 0), frame(0, 1)),
                           std::hypot(frame(1, 0), frame(1, 1)));
        const Matx22f toSpot = frame.inv() * model.frame1.unit;
        const PairSpan kept = model.kept.span();
        std::vector<float> weights(kept.size + PADDING);
        float significance = 0;
        for (const int spot : evenSample(kept.size, SPOTS.count))
        {
            for (int i = 0; i < kept.size; ++i)
            {
                const Point2f step =
                    toSpot * Point2f(kept.x[i] - kept.x[spot], kept.y[i] - kept.y[spot]);
                weights[i] = 1 / square(square(1 + step.dot(step)));
            }
            // A fit at a very steep angle counts as collapsed, and leaves the piece's homography.
            Matx33f map = model.pieces[model.keptPiece[spot]].forward.homography;
            fitHomography(kept, weights.data(), 0, map);
            const Point2f place = model.frame1.toCaller(kept.x[spot], kept.y[spot]);
            significance += matchBlocks(*images_[0], *images_[1], {inPixels(model, map), place, 0},
                                        Rect2f(place - half, place + half), square(SPOTS.side))
                                .refined.support;
            if (significance > SPOTS.significance)
                return true;
        }
        return false;
    }

    //! Image 1 is described at every rotation, since sensors disagree on a blob's main direction.
    std::vector<Proposal> proposeAcrossSensors() const
    {
        const auto spaceOf = [](const Pyramid* image) {
            return ScaleSpace(*image, Matx22f::eye() * scaleFor(*image, ACROSS_SENSORS),
                              ACROSS_SENSORS.levels, SIGNLESS_LAYOUT);
        };
        const ScaleSpace space1 = spaceOf(images_[0]), space2 = spaceOf(images_[1]);
        FeatureGroups first, second;
        const int count = featuresFor(*images_[0], ACROSS_SENSORS);
        first.add(space1, space1.detect(count));
        second.add(space2, space2.detect(featuresFor(*images_[1], ACROSS_SENSORS)));

        // Half a step moves the rim of a descriptor by under half its spacing. Turned images are
        // rare, and all their turns together get four times the features.
        const int turns = 4 * SIGNLESS_LAYOUT.side;
        std::vector<KeyPoint> keypoints = space1.detect(4 * count / turns);
        for (int turn = 1; turn < turns; ++turn)
        {
            for (KeyPoint& keypoint : keypoints)
                keypoint.angle = 360 * static_cast<float>(turn) / static_cast<float>(turns);
            first.add(space1, keypoints);
        }
        return propose(first, second);
    }

    //! Squeezes both images in every direction, as in ASIFT (Morel and Yu 2009). A descriptor bears
    //! a tilt of about 1.6, and the stronger a tilt, the more directions it needs.
    std::vector<Proposal> proposeTilts() const
    {
        Both<FeatureGroups> groups;
        for (int i = 0; i < 2; ++i)
            for (const int tilt : {1, 3, 6})
                for (int k = 0, directions = tilt > 1 ? 2 * tilt : 1; k < directions; ++k)
                {
                    const Matx22f squeeze =
                        rotationBy(180 * static_cast<float>(k) / static_cast<float>(directions)) *
                        Matx22f(static_cast<float>(tilt), 0, 0, 1);
                    const ScaleSpace space(*images_[i], squeeze * scaleFor(*images_[i], TILTED),
                                           TILTED.levels, PLAIN_LAYOUT);
                    groups[i].add(space,
                                  space.detectOriented(featuresFor(*images_[i], TILTED) / tilt));
                }
        return propose(groups[0], groups[1]);
    }

    //! Learns from the blocks of the first proposal that they confirm. False if there is none.
    bool matchOnBlocks(std::vector<Proposal> proposals)
    {
        // Beyond the best and the two turns beside it, chance rules.
        proposals.resize(std::min<size_t>(proposals.size(), 3));
        for (const Proposal& proposal : proposals)
        {
            const BlockMatches blocks =
                refineOnBlocks(*images_[0], *images_[1], proposal, images_[0]->bounds());
            if (blocks.sources.empty())
                continue;
            Model model = learn_(makeMatches(PointList(blocks.sources), PointList(blocks.targets)),
                                 settings_);
            // A method's model may be too simple for what the blocks have confirmed.
            if (2 * model.kept.size() < model.inputSize)
                continue;
            Model aligned = alignPyramids(*images_[0], *images_[1], model, settings_, learn_);
            if (aligned.kept.size() > model.kept.size())
                model = std::move(aligned);
            model.aligned = true;
            if (model.kept.size() > best_.kept.size())
                best_ = std::move(model);
            return true;
        }
        return false;
    }

    Both<const Pyramid*> images_;
    const Settings& settings_;
    Learner learn_;
    Model best_;          //!< of those that are confirmed, the one with the most points
    Proposal guess_ = {}; //!< from the model with the most points, confirmed or not
};

} // namespace

Model matchPyramids(const Pyramid& image1, const Pyramid& image2, const Settings& settings,
                    Learner learn)
{
    if (image1.levels() == 0 || image2.levels() == 0)
        return Model();
    return ImageMatcher(image1, image2, settings, learn).run();
}

} // namespace svmcv
} // namespace cv
