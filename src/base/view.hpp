// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// A correspondence view: a function from one image to the other, learnt by cv::ml::SVM.

#ifndef OPENCV_SVMCV_VIEW_HPP
#define OPENCV_SVMCV_VIEW_HPP

#include "pairs.hpp"
#include "tolerance.hpp"

#include <functional>
#include <memory>

namespace cv {
namespace ml {
class SVM;
class TrainData;
} // namespace ml
namespace svmcv {

//! The detail of a view, as offsets on a square grid, bilinear between its nodes. The outermost
//! nodes are 0, and so is all beyond them.
struct Mesh
{
    Point2f corner; //!< the place of the first node
    float step = 1;
    Mat_<Point2f> offsets; //!< at least 2 x 2

    //! A cell, and how far across it a coordinate lies, from 0 to 1.
    struct Position
    {
        int cell;
        float share;
    };

    Position columnOf(float x) const { return locate(x - corner.x, offsets.cols); }
    Position rowOf(float y) const { return locate(y - corner.y, offsets.rows); }

    static Point2f along(const Point2f* row, const Position& column)
    {
        return row[column.cell] + (row[column.cell + 1] - row[column.cell]) * column.share;
    }

    Point2f at(float x, float y) const
    {
        const Position row = rowOf(y), column = columnOf(x);
        const Point2f above = along(offsets[row.cell], column);
        return above + (along(offsets[row.cell + 1], column) - above) * row.share;
    }

private:
    Position locate(float offset, int nodes) const
    {
        const float place = clamped(offset / step, 0, static_cast<float>(nodes - 1));
        const int cell = std::min(static_cast<int>(place), nodes - 2);
        return {cell, place - static_cast<float>(cell)};
    }
};

//! view(p) = homography(p) + bias + the sum over the anchors of weight x basis(|p - anchor|).
struct CV_EXPORTS View
{
    Matx33f homography = Matx33f::eye();
    Pairs anchors; //!< x and y place an anchor; u and v are its weights
    Point2f bias;
    int basis = BASIS_MULTIQUADRIC;
    float gamma = 1;
    bool flat = true; //!< all weights are 0
    float bend = 0;   //!< the furthest that the view strays from its homography among the anchors
    Tolerance tolerance = {1, 0, 1, 1};

    //! Detail that the anchors are too few for. May be null.
    std::shared_ptr<const Mesh> mesh;
    //! If set, it predicts instead: it undistorts the sources, applies the homography and distorts.
    std::function<void(const PairSpan& pairs, float* u, float* v)> throughLenses;

    ViewSpan span() const;

    //! As Kernels::predict, with the mesh. Unless they are `wanted`, a flat view skips the
    //! distances.
    void predict(const PairSpan& sources, float* u, float* v, float* distance2, bool wanted) const;

    //! Gives the sources of `pairs` their predictions as targets.
    void apply(Pairs& pairs, std::vector<float>& scratch) const;
};

//! A view that maps every place to 0, until it is trained on offsets with a Gaussian kernel.
View offsetView(float gamma);

//! Makes the nodes of a grid the sources of `nodes`, row after row.
void listNodes(const Point2f& corner, float step, Size size, Pairs& nodes);

//! How matches relate to a view. The arrays are padded, and reused from call to call.
struct CV_EXPORTS Errors
{
    std::vector<float> u, v;         //!< target - prediction
    std::vector<float> error2;       //!< the squared length of that
    std::vector<float> distance2;    //!< from the source to the nearest anchor, squared
    std::vector<float> odds, weight; //!< of being wrong, and in a robust fit; set by weigh()

    //! `distance2` takes a flat view most of its time, so it is set only on request.
    void measure(const View& view, const PairSpan& pairs, bool distances = false);
    void measure(const Matx33f& homography, const PairSpan& pairs);

    void weigh(const Tolerance& tolerance, int size);
};

//! The robust mean of a group of neighbouring matches. Training on those takes microseconds.
struct Anchor
{
    Point2f place, error;
    float weight = 0; //!< how many matches it is worth
    int count = 0;    //!< how many it has
};

//! Makes an anchor of each group, by the weights in `errors`. `groupOf` gives a match's number.
template <typename Group>
void average(const PairSpan& matches, const Errors& errors, int groups, const Group& groupOf,
             std::vector<Anchor>& anchors)
{
    anchors.assign(groups, Anchor());
    for (int i = 0; i < matches.size; ++i)
    {
        Anchor& anchor = anchors[groupOf(i)];
        const float weight = std::max(errors.weight[i], FLT_EPSILON);
        anchor.place += Point2f(matches.x[i], matches.y[i]) * weight;
        anchor.error += Point2f(errors.u[i], errors.v[i]) * weight;
        anchor.weight += weight;
        ++anchor.count;
    }
    for (Anchor& anchor : anchors)
        if (anchor.count > 0)
        {
            anchor.place /= anchor.weight;
            anchor.error /= anchor.weight;
        }
}

//! The samples of a regression. Each target is the view's prediction plus the anchor's error, which
//! unlike a mean of targets keeps the curvature that the view has within a group.
inline Pairs samplesOf(const std::vector<Anchor>& anchors, const View& view)
{
    Pairs samples;
    samples.resize(static_cast<int>(anchors.size()));
    for (int i = 0; i < samples.size(); ++i)
        samples.set(i, anchors[i].place.x, anchors[i].place.y, 0, 0);
    std::vector<float> scratch;
    view.apply(samples, scratch);
    for (int i = 0; i < samples.size(); ++i)
    {
        samples.u()[i] += anchors[i].error.x;
        samples.v()[i] += anchors[i].error.y;
    }
    return samples;
}

//! Turns Intel IPP off for this thread and scope. Its set-up costs far more than the work in
//! tiny matrices: in a virtual machine it tripled the time of a whole call.
class WithoutIpp
{
public:
    WithoutIpp() : wasOn_(ipp::useIPP()) { ipp::setUseIPP(false); }
    ~WithoutIpp() { ipp::setUseIPP(wasOn_); }

private:
    bool wasOn_;
};

//! Of the kernel of ViewLearner::smooth(), in spacings: each anchor is smoothed with its
//! neighbours.
const float KERNEL_SPACINGS = 2.5f;

//! A regression on anchors takes at most this many, since its time is quadratic.
const int MAX_SAMPLES = 200;

//! The solver's iterations per anchor that settle the strong modes of the kernel.
const int QUICK_ITERATIONS = 4;

//! The tube and the solver's accuracy of a regression that is to follow its samples as a Gaussian
//! process would, as shares of their noise.
const double THIN_TUBE = 0.05, FINE_ACCURACY = 0.2;

//! The parameters of cv::ml::SVM in EPS_SVR mode.
struct Regression
{
    double epsilon, c, accuracy;
    int iterations;
};

//! The benchmark clears this, to show what the regressions add.
CV_EXPORTS extern bool regressionsEnabled;

class GramKernel;

//! Trains views. It reuses one cv::ml::SVM, so each thread needs its own.
class CV_EXPORTS ViewLearner
{
public:
    //! Makes the samples' sources the view's anchors, and what its homography leaves of their
    //! targets the responses. Returns the rms length of those.
    float setSamples(View& view, const PairSpan& samples);

    //! Learns the weights and the bias, given the view's basis and gamma. `ridge` may be null; else
    //! it is added to each sample's own kernel value, and so tells how noisy the sample is.
    void train(View& view, const float* ridge, const Regression& settings);

    //! The same for anchors `spacing` apart, whose variances as shares of their bend's are `noise`.
    //! It sets gamma. Errors within the `tube` cost nothing, and the solver stops within
    //! `accuracy`.
    void smooth(View& view, std::vector<float> noise, float spacing, double bend, double tube,
                double accuracy);

private:
    float regress(const View& view, float* responses, const float* ridge,
                  const Regression& settings, float* weights);

    Ptr<ml::SVM> svm_;
    Ptr<GramKernel> kernel_;
    bool gramReady_ = false;
    Ptr<ml::TrainData> data_;
    Mat1f rowNumbers_, responses_;
    Errors errors_;
};

} // namespace svmcv
} // namespace cv

#endif
