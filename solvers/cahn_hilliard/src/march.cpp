#include "march.hpp"

#include "drift.hpp"
#include "finish.hpp"
#include "parallel.hpp"
#include "resolution.hpp"
#include "sampler.hpp"

namespace cahn_hilliard {
namespace {

// By order: how much longer a step may be than the last. Faster growth unsettles the formulas.
constexpr double max_growth[] = {0, 3, 2.4, 1.8, 1.5, 1.25, 1.12};
// A step's share of the tolerance is its share of the time, but no less than this, so that a
// fast transient can be crossed.
constexpr double least_share = 0.05;
// A long run can have hundreds of short steps, so there the least share is that of this much time.
constexpr double least_span = 2;
// No step is a longer share, or a quiet spell could carry it clean over a pulse in the forcing.
constexpr double most_share = 1 / 16.0;
// The first step, as a share of the time. Its error is of order 2, so it must be short.
constexpr double first_share = 2e-4, longest_first_step = 0.004;
// The iteration's errors come back in the next predictions, 2^order times larger. There they may
// be this many allowances, of which the error estimate sees 1 / (order + 1).
constexpr double iteration_noise = 4;
// No step errs by more tolerances than this, however fast errors have been seen to decay.
constexpr double most_excess = 5;
// For so long at the start, the short waves of an error count this many times less.
constexpr double settling_time = 0.5, settling_relief = 30;
// Of the error that BDF would make in the mass, Adams and Moulton's formula makes less than this.
constexpr double mass_error_share = 0.05;
constexpr int max_iterations = 24;
constexpr int steps_between_grid_checks = 6, audits = 5;

class March {
  public:
    March(const Problem &problem, const Ring &ring, Oracles &oracles, const Options &options,
          Resolution resolution, Tolerances tolerances, Effort &effort)
        : problem_(problem), ring_(ring), oracles_(oracles), options_(options),
          tolerances_(tolerances), effort_(effort), duration_(problem.duration()),
          drift_(ring, resolution, duration_),
          step_(std::min(first_share * duration_, longest_first_step)) {
        use_grid(resolution);
        history_.push(0, {sampler_->initial_state().field, space_->zero()},
                      inflow(sampler_->sources(0)));
    }

    Arrival run() {
        while (history_.time() < duration_) {
            if (effort_.steps + effort_.rejected_steps >= options_.max_steps)
                throw NotConverged("gave up after " + std::to_string(options_.max_steps) +
                                   " steps");
            if (!try_step()) {
                ++effort_.rejected_steps;
                continue;
            }
            if (++effort_.steps % steps_between_grid_checks == 0 || history_.time() == duration_)
                check_grid();
        }
        return arrival();
    }

  private:
    Arrival arrival() {
        const double time_error = std::hypot(drift_.size(), last_error_ / 4);
        // Most of an earlier tail has decayed by the end, as its waves are the shortest.
        const double earlier = std::hypot(peak_tail_ / 8, aliased_);
        const Tails found = tails(*space_, history_.c());
        if (options_.resolution || found.worst() <= 1.5 * tolerances_.space)
            return {space_, history_.c(), time_error,
                    std::hypot(blindness_ * found.worst(), earlier), space_->resolution};
        const Ending ending{*space_, history_.state(), std::move(last_rate_), last_gamma_, found};
        // It is one solve, so a tighter tolerance costs little here.
        Finished end =
            finish(problem_, oracles_, ending, 0.6 * tolerances_.space / blindness_, effort_);
        return {end.space, std::move(end.c), time_error,
                std::hypot(blindness_ * end.error, earlier), space_->resolution};
    }

    bool try_step() {
        const double time = next_time();
        const int order = order_, degree = std::min(order_, history_.size() - 1);
        State state{history_.predict_c(degree, time), history_.predict_mu(degree, time)};
        Sources sources = sampler_->sources(time);
        const double new_inflow = inflow(sources);
        if (!corrector_->solve(equations(time, std::move(sources)), state,
                               std::min(0.3, iteration_noise / (1 << order_)) * allowance(time),
                               max_iterations))
            return retreat(0.25);
        // The first step has no estimate. The second is as long, and answers for both.
        if (history_.size() > 1) {
            const Field error = step_error(order_, time, state.c);
            const double excess = error_size(error, time) / allowance(time);
            if (excess > 3)
                return retreat(std::max(0.1, growth(order_, excess)));
            last_error_ = excess * allowance(time);
            drift_.add(time, error, last_error_, state.c);
            plan_next_step(time, state.c, excess);
        }
        if (time == duration_) {
            last_gamma_ = history_.gamma(order, time);
            last_rate_ = last_gamma_ * state.c - history_.lag(order, time);
        }
        history_.push(time, std::move(state), new_inflow);
        if (options_.observer && history_.size() > 2)
            options_.observer({problem_, space_, history_.c(), time * problem_.time_unit()});
        return true;
    }

    // Equal steps to the end, so that the last is no sliver.
    double next_time() {
        const double left = duration_ - history_.time(), steps = std::ceil(left / step_ - 0.05);
        step_ = left / std::max(steps, 1.0);
        if (step_ < 1e-13 * std::max(history_.time(), 1e-3 * duration_))
            throw NotConverged("the time step has shrunk to nothing");
        return steps <= 1 ? duration_ : history_.time() + step_;
    }

    double inflow(const Sources &sources) const {
        return space_->integral(sources.forcing) + space_->one.dot(sources.mu_load.col(0));
    }

    // An error in the mass never decays. The mass depends on the sources alone, so it is taken
    // from a far more accurate formula, and a constant in the lag makes the step arrive at it.
    StepEquations equations(double time, Sources sources) const {
        const double gamma = history_.gamma(order_, time), rate = inflow(sources);
        const double mass =
            space_->integral(history_.c()) + history_.mass_gain(order_ + 1, time, rate);
        Field lag = history_.lag(order_, time);
        space_->add_mass(lag, gamma * mass - rate - space_->integral(lag));
        return step_equations(*space_, gamma, lag, std::move(sources), history_.c());
    }

    // A step may add its share of what is allowed to last. The last step's error has no time to
    // decay, so it may not exceed the tolerance. All get less while the drift nears the tolerance.
    double allowance(double time) const {
        const double share =
            std::max(time - history_.time(), std::min(least_share * duration_, least_span)) /
            duration_;
        const double most = std::min(most_excess, 1 + duration_ - time);
        const double room = std::clamp(0.7 * tolerances_.time / drift_.size(), 0.25, 1.0);
        return room * room * tolerances_.time * std::min(most, share / drift_.persistence());
    }

    // The step times the formula's defect, which is (c - p(t)) / (t - t_{n-order}).
    Field step_error(int order, double time, const Field &c) const {
        Field error = history_.predict_c(order, time);
        assign(error, (time - history_.time()) / (time - history_.time(order)) * (c - error));
        space_->add_mass(error, (mass_error_share - 1) * space_->integral(error));
        return error;
    }

    // The shortest waves of the initial state are not those that the grid's equations give it, and
    // die at once. Following them would keep the first steps short and of low order.
    double error_size(const Field &error, double time) const {
        const double size = space_->norm(error);
        if (time > std::min(settling_time, duration_ - settling_time))
            return size;
        return std::max(drift_.lasting(error), size / settling_relief);
    }

    static double growth(int order, double excess) {
        return 0.9 * std::pow(excess, -1.0 / (order + 1));
    }

    // Takes the order, of this one and its neighbours, that allows the longest step.
    void plan_next_step(double time, const Field &c, double excess) {
        const int present = order_;
        double best = growth(present, excess);
        for (const int order : {present - 1, present + 1}) {
            if (order < 1 || order > options_.max_order || order >= history_.size())
                continue;
            const double other =
                growth(order, error_size(step_error(order, time, c), time) / allowance(time));
            if (other > best) {
                best = other;
                order_ = order;
            }
        }
        step_ = std::min(step_ * std::clamp(best, 0.5, max_growth[order_]), most_share * duration_);
    }

    bool retreat(double factor) {
        step_ *= factor;
        if (history_.size() <= 2)
            history_.restart();
        return false;
    }

    void check_grid() {
        const double time = history_.time();
        if (time >= next_audit_ || time == duration_) {
            const Audit found = audit(problem_, oracles_, *space_, *sampler_, time);
            sampler_->locate();
            blindness_ = found.blindness;
            aliasing_ = found.aliasing;
            aliased_ += aliasing_ * (time - last_audit_) / duration_;
            last_audit_ = time;
            next_audit_ = time + duration_ / audits;
        }
        Tails found = relief(space_->resolution).lasting(tails(*space_, history_.c()));
        const double tail = blindness_ * found.worst();
        peak_tail_ = std::max(peak_tail_, tail);
        // Refining costs a factorisation, so it waits until the tolerance is well exceeded.
        const double bearable = 3 * tolerances_.space;
        if (options_.resolution || time == duration_ || std::max(tail, aliasing_) <= bearable)
            return;
        if (found.worst() <= bearable) // the audit objects, and cannot tell the direction
            found = {INFINITY, INFINITY};
        use_grid(refined(space_->resolution, found, tolerances_.space, 1.15));
        blindness_ = 1;
        aliasing_ = next_audit_ = 0;
    }

    Relief relief(Resolution resolution) const {
        return {ring_, resolution, duration_, tolerances_.most_relief};
    }

    void use_grid(Resolution resolution) {
        auto space = std::make_shared<const Space>(ring_, resolution);
        if (space_)
            history_.resample(*space, *space_);
        sampler_.emplace(problem_, oracles_, *space, relief(resolution).sampling(resolution));
        corrector_.emplace(*space, effort_);
        drift_.follow(*space);
        space_ = std::move(space);
    }

    const Problem &problem_;
    const Ring ring_;
    Oracles &oracles_;
    const Options &options_;
    const Tolerances tolerances_;
    Effort &effort_;
    const double duration_;
    std::shared_ptr<const Space> space_;
    std::optional<Sampler> sampler_;
    std::optional<Corrector> corrector_;
    History history_;
    Drift drift_;
    double step_, last_error_ = 0, peak_tail_ = 0, last_gamma_ = 0;
    Field last_rate_;
    double last_audit_ = 0, next_audit_ = 0, blindness_ = 1, aliasing_ = 0, aliased_ = 0;
    int order_ = 1;
};

} // namespace

Arrival march(const Problem &problem, const Ring &ring, Oracles &oracles, const Options &options,
              Resolution resolution, Tolerances tolerances, Effort &effort) {
    return March(problem, ring, oracles, options, resolution, tolerances, effort).run();
}

} // namespace cahn_hilliard
