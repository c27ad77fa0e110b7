// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

// Part of kernels.inl.hpp: Newton's method on five matches, a sample in each lane. Each camera is
// rotated until the baseline is its z axis; matching rays then have one azimuth (Helmke and others,
// 2007; Lui and Drummond, 2013). It finds at most one of the ten solutions, but has no branch.

//! In radians: no step rotates the cameras further, since the problem is linear only nearby.
const float MAX_NEWTON_STEP = 0.6f;

struct Vector
{
    Floats x, y, z;
};

inline Floats dot(const Vector& a, const Vector& b)
{
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

inline Vector cross(const Vector& a, const Vector& b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vector scaled(const Vector& a, Floats s)
{
    return {a.x * s, a.y * s, a.z * s};
}

//! a s + b t
inline Vector blend(const Vector& a, Floats s, const Vector& b, Floats t)
{
    return {fma(a.x, s, b.x * t), fma(a.y, s, b.y * t), fma(a.z, s, b.z * t)};
}

inline Vector unit(const Vector& a)
{
    return scaled(a, inverseSqrt(dot(a, a) + all(LEAST_DIVISOR)));
}

//! One camera's five rays, and the axes of its rotated frame.
struct Bundle
{
    Bundle(const float (&x)[5][BATCH], const float (&y)[5][BATCH], int lane)
    {
        const Floats one = all(1.f), zero = all(0.f);
        sight = {zero, zero, zero};
        for (int k = 0; k < 5; ++k)
        {
            rays[k] = unit({load(x[k] + lane), load(y[k] + lane), one});
            sight = blend(sight, one, rays[k], one);
        }
        sight = unit(sight);
        right = unit(blend({one, zero, zero}, one, sight, zero - sight.x));
        down = cross(sight, right);
    }

    //! Puts the baseline at an angle to the line of sight, in a direction across it.
    void aim(Floats towardsRight, Floats towardsDown, Floats cosine, Floats sine)
    {
        const Vector across = blend(right, towardsRight, down, towardsDown);
        axisZ = blend(sight, cosine, across, sine);
        axisX = blend(sight, sine, across, all(0.f) - cosine);
        axisY = cross(axisZ, axisX);
    }

    Vector rotated(int k) const
    {
        return {dot(axisX, rays[k]), dot(axisY, rays[k]), dot(axisZ, rays[k])};
    }

    //! Rotates the rays by about this rotation vector, and keeps the axes orthonormal.
    void rotate(Floats x, Floats y, Floats z)
    {
        const Floats one = all(1.f), zero = all(0.f);
        const Vector newX = blend(blend(axisX, one, axisY, zero - z), one, axisZ, y);
        axisZ = unit(blend(blend(axisZ, one, axisX, zero - y), one, axisY, x));
        axisY = unit(cross(axisZ, newX));
        axisX = cross(axisY, axisZ);
    }

    Vector rays[5], sight, right, down, axisX, axisY, axisZ;
};

//! Solves rows x step = values by Gram-Schmidt on the rows, which needs no pivoting.
inline void solveFive(Floats (&rows)[5][5], Floats (&values)[5], Floats (&step)[5])
{
    setToZero(step);
    for (int r = 0; r < 5; ++r)
    {
        // The damping is about the rounding of the rays.
        Floats length2 = all(1e-12f);
        for (const Floats& entry : rows[r])
            length2 = fma(entry, entry, length2);
        const Floats inverse = all(1.f) / length2, amount = values[r] * inverse;
        for (int c = 0; c < 5; ++c)
            step[c] = fma(amount, rows[r][c], step[c]);
        for (int other = r + 1; other < 5; ++other)
        {
            Floats common = rows[r][0] * rows[other][0];
            for (int c = 1; c < 5; ++c)
                common = fma(rows[r][c], rows[other][c], common);
            common = common * inverse;
            for (int c = 0; c < 5; ++c)
                rows[other][c] = rows[other][c] - common * rows[r][c];
            values[other] = values[other] - common * values[r];
        }
    }
}

inline void takeNewtonStep(Bundle& first, Bundle& second)
{
    const Floats zero = all(0.f);
    Floats rows[5][5], values[5], step[5];
    for (int k = 0; k < 5; ++k)
    {
        const Vector a = first.rotated(k), b = second.rotated(k);
        values[k] = a.y * b.x - a.x * b.y;
        rows[k][0] = a.z * b.x;
        rows[k][1] = a.z * b.y;
        rows[k][2] = zero - fma(a.x, b.x, a.y * b.y);
        rows[k][3] = zero - b.z * a.x;
        rows[k][4] = zero - b.z * a.y;
    }
    solveFive(rows, values, step);
    Floats length2 = all(LEAST_DIVISOR);
    for (const Floats& entry : step)
        length2 = fma(entry, entry, length2);
    const Floats scale = min(all(MAX_NEWTON_STEP) * inverseSqrt(length2), all(1.f));
    first.rotate(step[0] * scale, step[1] * scale, step[2] * scale);
    second.rotate(step[3] * scale, step[4] * scale, zero);
}

//! Huge unless the rays meet on one side of the baseline, and all converge or all diverge. The
//! second is the first with the baseline reversed.
inline Floats misfitOf(const Bundle& first, const Bundle& second)
{
    const Floats zero = all(0.f);
    Floats misfit = zero, leastSide = all(1.f), leastParallax = all(1.f), mostParallax = all(-1.f);
    for (int k = 0; k < 5; ++k)
    {
        const Vector a = first.rotated(k), b = second.rotated(k);
        const Floats value = a.y * b.x - a.x * b.y;
        misfit = fma(value, value, misfit);
        leastSide = min(leastSide, fma(a.x, b.x, a.y * b.y));
        leastParallax = min(leastParallax, a.z - b.z);
        mostParallax = max(mostParallax, a.z - b.z);
    }
    // Noise may put a far point a little beyond infinity.
    const Floats contrary = min(mostParallax, zero - leastParallax);
    const auto inFront =
        (zero < leastSide) & (contrary < all(0.1f) * (mostParallax - leastParallax));
    return finiteOrHuge(select(inFront, misfit, all(HUGE_VALUE)));
}

void solveFivePoints(const FivePointStarts& starts, int iterations, FivePointBatch& batch)
{
    for (int lane = 0; lane < BATCH; lane += LANES)
    {
        Bundle first(batch.x, batch.y, lane), second(batch.u, batch.v, lane);
        // The baseline's direction rotates between the images as the sample does.
        Vector roll = {all(LEAST_DIVISOR), all(0.f), all(0.f)};
        for (int k = 0; k < 5; ++k)
        {
            const Floats x = dot(first.right, first.rays[k]), y = dot(first.down, first.rays[k]);
            const Floats u = dot(second.right, second.rays[k]),
                         v = dot(second.down, second.rays[k]);
            roll.x = fma(x, u, fma(y, v, roll.x));
            roll.y = roll.y + x * v - y * u;
        }
        roll = unit(roll);
        const Floats c = load(starts.cosine[0] + lane), s = load(starts.sine[0] + lane);
        first.aim(c, s, load(starts.cosine[1] + lane), load(starts.sine[1] + lane));
        second.aim(c * roll.x - s * roll.y, fma(s, roll.x, c * roll.y),
                   load(starts.cosine[2] + lane), load(starts.sine[2] + lane));
        for (int iteration = 0; iteration < iterations; ++iteration)
            takeNewtonStep(first, second);

        store(batch.misfit + lane, misfitOf(first, second));
        const Floats alongY[3] = {second.axisY.x, second.axisY.y, second.axisY.z};
        const Floats alongX[3] = {second.axisX.x, second.axisX.y, second.axisX.z};
        for (int r = 0; r < 3; ++r)
        {
            const Vector row = blend(first.axisX, alongY[r], first.axisY, all(0.f) - alongX[r]);
            store(batch.essential[3 * r] + lane, row.x);
            store(batch.essential[3 * r + 1] + lane, row.y);
            store(batch.essential[3 * r + 2] + lane, row.z);
        }
    }
}
