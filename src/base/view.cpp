// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "../precomp.hpp"

#include "view.hpp"

#include "opencv2/ml.hpp"

namespace cv {
namespace svmcv {

//! Serves a Gram matrix that both components share. Each sample is its own row number.
class GramKernel CV_FINAL : public ml::SVM::Kernel
{
public:
    void compute(const View& view, const float* ridge)
    {
        size_ = view.anchors.size();
        kernels().gram(view.span(), roomFor(matrix_, size_ * size_));
        for (int i = 0; ridge && i < size_; ++i)
            matrix_[static_cast<size_t>(i) * (size_ + 1)] += ridge[i];
    }

    int getType() const CV_OVERRIDE { return ml::SVM::CUSTOM; }

    void calc(int count, int, const float* samples, const float* other, float* results) CV_OVERRIDE
    {
        const float* row = &matrix_[static_cast<size_t>(*other) * size_];
        for (int i = 0; i < count; ++i)
            results[i] = row[static_cast<int>(samples[i])];
    }

private:
    std::vector<float> matrix_;
    int size_ = 0;
};

namespace {

//! The least ridge keeps the solver quick, so that these iterations per anchor do.
const float MIN_RIDGE = 0.01f, ITERATIONS = 1.3f;

//! The bound C on the weights, as a multiple of the tube plus the anchors' rms bend. Whole regions
//! can then bend the view, but not single anchors.
const double WEIGHT_BOUND = 10;

} // namespace

bool regressionsEnabled = true;

ViewSpan View::span() const
{
    const PairSpan a = anchors.span();
    return {homography.val, a.x, a.y, a.u, a.v, a.size, flat, basis, gamma, bias.x, bias.y};
}

void View::predict(const PairSpan& sources, float* u, float* v, float* distance2, bool wanted) const
{
    ViewSpan lean = span();
    lean.size = flat && !wanted ? 0 : lean.size;
    kernels().predict(lean, sources.x, sources.y, sources.size, u, v, distance2);
    if (throughLenses)
        throughLenses(sources, u, v);
    for (int i = 0; mesh && i < sources.size; ++i)
    {
        const Point2f offset = mesh->at(sources.x[i], sources.y[i]);
        u[i] += offset.x;
        v[i] += offset.y;
    }
}

void View::apply(Pairs& pairs, std::vector<float>& scratch) const
{
    predict(pairs.span(), pairs.u(), pairs.v(), roomFor(scratch, pairs.size()), false);
}

View offsetView(float gamma)
{
    View view;
    view.homography = Matx33f(0, 0, 0, 0, 0, 0, 0, 0, 1);
    view.basis = BASIS_GAUSSIAN;
    view.gamma = gamma;
    return view;
}

void listNodes(const Point2f& corner, float step, Size size, Pairs& nodes)
{
    nodes.resize(size.area());
    float *x = nodes.x(), *y = nodes.y();
    for (int row = 0; row < size.height; ++row, x += size.width, y += size.width)
    {
        for (int column = 0; column < size.width; ++column)
            x[column] = corner.x + static_cast<float>(column) * step;
        std::fill_n(y, size.width, corner.y + static_cast<float>(row) * step);
    }
}

void Errors::measure(const View& view, const PairSpan& pairs, bool distances)
{
    view.predict(pairs, roomFor(u, pairs.size), roomFor(v, pairs.size),
                 roomFor(distance2, pairs.size), distances);
    kernels().subtract(pairs, u.data(), v.data(), roomFor(error2, pairs.size));
}

void Errors::measure(const Matx33f& homography, const PairSpan& pairs)
{
    View plane;
    plane.homography = homography;
    measure(plane, pairs);
}

void Errors::weigh(const Tolerance& tolerance, int size)
{
    kernels().studentOdds(error2.data(), distance2.data(), size, tolerance.spacing2, CELL_REACH2,
                          tolerance.noise2, tolerance.drift2, tolerance.chance, roomFor(odds, size),
                          roomFor(weight, size));
}

float ViewLearner::setSamples(View& view, const PairSpan& samples)
{
    view.bias = Point2f();
    view.flat = true;
    errors_.measure(view.homography, samples);

    view.anchors.resize(samples.size);
    float bend2 = 0, sum2 = 0;
    for (int i = 0; i < samples.size; ++i)
    {
        view.anchors.set(i, samples.x[i], samples.y[i], 0, 0);
        bend2 = std::max(bend2, errors_.error2[i]);
        sum2 += errors_.error2[i];
    }
    view.bend = std::sqrt(bend2);
    return std::sqrt(sum2 / static_cast<float>(samples.size));
}

void ViewLearner::train(View& view, const float* ridge, const Regression& settings)
{
    if (!regressionsEnabled)
        return;
    gramReady_ = false;
    view.bias.x = regress(view, errors_.u.data(), ridge, settings, view.anchors.u());
    view.bias.y = regress(view, errors_.v.data(), ridge, settings, view.anchors.v());
    view.flat = !gramReady_;
}

void ViewLearner::smooth(View& view, std::vector<float> noise, float spacing, double bend,
                         double tube, double accuracy)
{
    view.gamma = 1 / square(KERNEL_SPACINGS * spacing);
    for (float& ridge : noise)
        ridge += MIN_RIDGE;
    train(view, noise.data(),
          {tube, WEIGHT_BOUND * (tube + bend), accuracy,
           cvCeil(ITERATIONS * static_cast<float>(noise.size()))});
}

//! Sets the weights of the support vectors, and returns the bias.
float ViewLearner::regress(const View& view, float* responses, const float* ridge,
                           const Regression& settings, float* weights)
{
    // If one constant keeps every response in the tube, that is the solution, and cv::ml::SVM would
    // throw for want of a support vector. The margin covers its rounding.
    const int size = view.anchors.size();
    const auto range = std::minmax_element(responses, responses + size);
    const float low = *range.first, high = *range.second;
    const float slack = static_cast<float>(settings.epsilon + settings.accuracy / 2);
    if (!(high - low > (2 * settings.epsilon + settings.accuracy) * 1.01))
        return std::min(std::max(0.f, high - slack), low + slack);

    const WithoutIpp guard;
    if (!svm_)
    {
        kernel_ = makePtr<GramKernel>();
        svm_ = ml::SVM::create();
        svm_->setType(ml::SVM::EPS_SVR);
        svm_->setCustomKernel(kernel_);
    }
    if (!gramReady_)
        kernel_->compute(view, ridge);
    gramReady_ = true;
    // The data refer to these arrays, so they serve until the number of samples changes.
    if (rowNumbers_.rows != size)
    {
        rowNumbers_.create(size, 1);
        responses_.create(size, 1);
        std::iota(rowNumbers_[0], rowNumbers_[0] + size, 0.f);
        data_ = ml::TrainData::create(rowNumbers_, ml::ROW_SAMPLE, responses_);
    }
    std::copy_n(responses, size, responses_[0]);

    svm_->setP(settings.epsilon);
    svm_->setC(settings.c);
    svm_->setTermCriteria(TermCriteria(TermCriteria::COUNT + TermCriteria::EPS, settings.iterations,
                                       settings.accuracy));
    svm_->train(data_);

    Mat alpha, index;
    const double rho = svm_->getDecisionFunction(0, alpha, index);
    const Mat supportVectors = svm_->getSupportVectors();
    for (int i = 0; i < static_cast<int>(alpha.total()); ++i)
        weights[static_cast<int>(supportVectors.at<float>(index.ptr<int>()[i], 0))] =
            static_cast<float>(alpha.ptr<double>()[i]);
    return static_cast<float>(-rho);
}

} // namespace svmcv
} // namespace cv
