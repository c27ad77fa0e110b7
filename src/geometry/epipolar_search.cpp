// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "epipolar_search.hpp"

#include "epipolar.hpp"

namespace cv {
namespace svmcv {
namespace {

//! Hypotheses are compared on this many delegates of all voters, or of those off the plane.
const int DELEGATES = 192;

//! Nine voters in ten are right, and of those off the plane one in six is enough.
const int SEVEN_POINT_SAMPLES = 64;
const int PARALLAX_SAMPLES = 200;

//! A search without the prior is the last resort, and takes this many times the parallax samples.
const int LAST_EFFORT = 5;

//! So many of the best hypotheses of each kind take a step, and the better half of them another.
const int FINALISTS = 12;

//! In noise scales: where a vote fades to nothing. A raw hypothesis needs more room than a polished
//! one, and the last fit takes the radius at which Tukey's biweight is 95% efficient.
const float ROUGH_RADIUS = 6;
const float VOTE_RADIUS = 3.5f;
const float FINAL_RADIUS = 4.7f;

//! Gauss-Newton steps between two estimates of the noise.
const int FINAL_STEPS = 2;

//! In noise scales: the errors from which the noise is measured.
const float NOISE_RADIUS = 3;

//! In working units: the least noise that is believed.
const float MIN_NOISE = 0.02f;

struct Hypothesis
{
    Matx33d matrix;
    float score;

    bool operator<(const Hypothesis& other) const { return score > other.score; }
};

//! Draws voters by their weights, but favours small pieces: a large one tells little more than its
//! plane.
class Urn
{
public:
    explicit Urn(const Voters& voters)
    {
        std::vector<float> sizes(*std::max_element(voters.owner.begin(), voters.owner.end()) + 2);
        for (const int owner : voters.owner)
            sizes[owner + 1] += 1;
        std::vector<float> sums(voters.size());
        float sum = 0;
        for (int i = 0; i < voters.size(); ++i)
            sums[i] = sum += square(voters.weight[i]) / std::sqrt(sizes[voters.owner[i] + 1]);
        for (int lot = 0, i = 0; lot < LOTS; ++lot)
        {
            while (i + 1 < voters.size() && sums[i] * LOTS < (static_cast<float>(lot) + 0.5f) * sum)
                ++i;
            lots_[lot] = i;
        }
    }

    //! False if it cannot find as many different voters.
    bool draw(RNG& rng, int count, int* sample) const
    {
        int found = 0;
        for (int tries = 0; tries < 4 * count && found < count; ++tries)
        {
            sample[found] = lots_[rng.next() % LOTS];
            found += std::count(sample, sample + found, sample[found]) == 0;
        }
        return found == count;
    }

private:
    static const int LOTS = 1024;
    int lots_[LOTS];
};

class Search
{
public:
    Search(const Electorate& voters, const CameraPrior* prior, float maxNoise)
        : voters_(voters), delegates_(voters.delegates(voters.weight, DELEGATES)), prior_(prior),
          maxNoise_(maxNoise)
    {
    }

    void trySevenPoints()
    {
        const Urn urn(delegates_);
        int sample[7];
        Matx33d matrices[3];
        for (int trial = 0; trial < SEVEN_POINT_SAMPLES; ++trial)
            if (urn.draw(rng_, 7, sample))
                for (int k = solveSevenPoints(delegates_.pairs.span(), sample, matrices); k-- > 0;)
                    propose(matrices[k], delegates_);
        holdFinal(delegates_);
    }

    //! Where one plane holds most voters, seven of them rarely include two that lie off it.
    void tryParallax(const Plane& plane)
    {
        const float least2 = leastParallax2(noise_);
        std::vector<float> weights(voters_.size());
        for (int i = 0; i < voters_.size(); ++i)
            weights[i] = plane.parallax2[i] > least2 ? voters_.weight[i] : 0;
        const Voters offPlane = voters_.delegates(weights, DELEGATES);
        if (offPlane.size() < 2)
            return;
        const Urn urn(offPlane);
        int sample[2];
        for (int trial = 0; trial < PARALLAX_SAMPLES * (prior_ ? 1 : LAST_EFFORT); ++trial)
            if (urn.draw(rng_, 2, sample))
                propose(solvePlaneAndParallax(plane.homography, offPlane.pairs.span(), sample[0],
                                              sample[1]),
                        offPlane);
        holdFinal(voters_);
    }

    bool finish(EpipolarFit& geometry)
    {
        if (winners_.empty())
            return false;
        for (Hypothesis& winner : winners_)
            improve(winner, voters_, VOTE_RADIUS, 1);
        Hypothesis best = *std::min_element(winners_.begin(), winners_.end());
        measureNoise(best.matrix, voters_);
        improve(best, voters_, FINAL_RADIUS, FINAL_STEPS);
        measureNoise(best.matrix, voters_);

        // With the choice made, a doubted piece that lies on its lines counts like any other.
        std::vector<float> weights = voters_.weight;
        for (int i = 0; i < voters_.size(); ++i)
            weights[i] /= std::max(voters_.share[i], FLT_MIN);
        const VoteSpan equals = {voters_.pairs.span(), weights.data(), voters_.precision.data()};
        for (int step = 0; step < FINAL_STEPS; ++step)
            best.matrix = improveFundamental(best.matrix, equals, square(FINAL_RADIUS * noise_));
        geometry = {best.matrix, noise_};
        return true;
    }

private:
    float penaltyOf(const Matx33d& matrix) const { return prior_ ? prior_->penaltyOf(matrix) : 0; }

    float votesOf(const Matx33d& matrix, const Voters& voters, float radius) const
    {
        return kernels().epipolar->countVotes(voters.span(), Matx33f(matrix).val,
                                              square(radius * noise_));
    }

    void propose(const Matx33d& matrix, const Voters& voters)
    {
        if (!(matrix.dot(matrix) > 0))
            return;
        Hypothesis proposal = {matrix, votesOf(matrix, voters, ROUGH_RADIUS)};
        if (static_cast<int>(finalists_.size()) == FINALISTS && !(proposal < finalists_.back()))
            return;
        proposal.score -= penaltyOf(matrix);
        finalists_.insert(std::upper_bound(finalists_.begin(), finalists_.end(), proposal),
                          proposal);
        finalists_.resize(std::min<size_t>(finalists_.size(), FINALISTS));
    }

    void improve(Hypothesis& hypothesis, const Voters& voters, float radius, int steps) const
    {
        for (int step = 0; step < steps; ++step)
            hypothesis.matrix =
                improveFundamental(hypothesis.matrix, voters.span(), square(radius * noise_));
        hypothesis.score =
            votesOf(hypothesis.matrix, voters, radius) - penaltyOf(hypothesis.matrix);
    }

    void holdFinal(const Voters& voters)
    {
        if (finalists_.empty())
            return;
        for (const float radius : {ROUGH_RADIUS, VOTE_RADIUS})
        {
            for (Hypothesis& finalist : finalists_)
                improve(finalist, voters, radius, 1);
            std::stable_sort(finalists_.begin(), finalists_.end());
            finalists_.resize((finalists_.size() + 1) / 2);
        }
        if (winners_.empty())
            for (int round = 0; round < 2; ++round)
                measureNoise(finalists_.front().matrix, voters);
        winners_.insert(winners_.end(), finalists_.begin(), finalists_.end());
        finalists_.clear();
    }

    //! From the mean error of the voters near their lines. A median would be 0 on whole
    //! coordinates.
    void measureNoise(const Matx33d& matrix, const Voters& voters)
    {
        const std::vector<float> error2 = voters.errorsOf(matrix);
        float errors = 0, weights = FLT_MIN, count = 0;
        for (int i = 0; i < voters.size(); ++i)
        {
            const float near = error2[i] < square(NOISE_RADIUS * noise_);
            errors += near * voters.weight[i] * std::sqrt(error2[i]);
            weights += near * voters.weight[i];
            count += near;
        }
        const float gaussianMean = 0.8f, overfit = std::sqrt(count / std::max(count - 7, 1.f));
        noise_ = clamped(errors / weights / gaussianMean * overfit, MIN_NOISE, maxNoise_);
    }

    const Electorate& voters_;
    const Voters delegates_;
    const CameraPrior* prior_;
    float maxNoise_, noise_ = USUAL_NOISE;
    RNG rng_;
    std::vector<Hypothesis> finalists_, winners_;
};

} // namespace

bool findGeometry(const Electorate& voters, const Plane& plane, const CameraPrior* prior,
                  float maxNoise, EpipolarFit& geometry)
{
    // Seven matches fit some matrix exactly.
    if (voters.size() <= 7)
        return false;
    Search search(voters, prior, maxNoise);
    search.trySevenPoints();
    search.tryParallax(plane);
    return search.finish(geometry);
}

} // namespace svmcv
} // namespace cv
