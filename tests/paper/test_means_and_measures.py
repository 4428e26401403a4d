"""Each case is a claim, and after each ## a premise. `op:a;b` is a property of a and b."""

import pytest

from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.inference import inferred
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.notation.phrases import PROPERTIES
from boundkit.paper.asking import Asker
from boundkit.prover.effort import Effort
from boundkit.status import Status


def phrase(text):
    op, _, subjects = text.partition(":")
    return Term(op, *map(phrase_of, subjects.split(";"))) if op in PROPERTIES else phrase_of(text)


def verdict(case, effort, **symbols):
    phrases = [phrase(text) for text in case.split(" ## ")]
    context = inferred(phrases, Context(symbols))
    claim, *premises = (settled(x, context) for x in phrases)
    return Asker().ask(question_of(claim, premises, context), 60, effort).status


@pytest.mark.parametrize(
    "case",
    [
        r"\E[2U+V] = 2\E[U]+\E[V]",
        r"E[2U+V] = 2E[U]+E[V]",
        r"\E[aY] = a\E[Y]",
        r"\E[XY] = \E[X]\E[Y] ## independent:X;Y",
        r"\Pr[Z \ge t] \le e^{-st} \E[e^{sZ}] ## s>0",
        r"\Pr[\bigcup_{j=1}^k B_j] \le \sum_{j=1}^k \Pr[B_j]",
        r"\E[\E[U \mid V]] = \E[U]",
        r"\E[e^{sG}] = e^{s^2/2} ## G \sim \mathcal{N}(0,1)",
        r"\mathrm{Var}(X) = \sigma^2 ## X \sim N(\mu,\sigma^2)",
        r"P(A \cup B) = P(A)+P(B)-P(A\cap B)",
        r"P[A] = P[A,B]+P[A,\overline{B}] ## P[A \cap B] \ge 0",
        r"\Pr(A \mid B) = \Pr(A \cap B)/\Pr(B)",
        r"\Pr(A) \le \Pr(B) ## A \subseteq B",
        (
            r"\Pr[\exists h \in \mathcal{H}: |\hat L(h) - L(h)| > \epsilon] \le \sum_{h\in\mathcal{H}}"
            r" \Pr[|\hat L(h) - L(h)| > \epsilon]"
        ),
        r"\E_{x\sim P}[f(x)] = \E_{y\sim P}[f(y)]",
        (
            r"\E_{x\sim P}[f(x)+g(x)] - \E_{x\sim Q}[2f(x)] = \E_{x\sim P}[f(x)]+\E_{x\sim"
            r" P}[g(x)]-2\E_{x\sim Q}[f(x)]"
        ),
        r"\E_\sigma[\sum_{i=1}^n \sigma_i x_i] = 0 ## \sigma_1,\dots,\sigma_n \sim \mathrm{Rademacher}",
        (
            r"\E_{\sigma_1,\dots,\sigma_n}[\frac1n|\sum_{i=1}^n \sigma_i|] \le \frac1n"
            r" \sqrt{\E_{\sigma_i}[(\sum_{i=1}^n \sigma_i)^2]} ## n \ge 1"
        ),
        (
            r"\E_\sigma[\sup_{f\in\mathcal{F}} \frac1n\sum_{i=1}^n \sigma_i f(z_i)] ="
            r" \frac1n\E_\sigma[\sup_{f\in\mathcal{F}} \sum_{i=1}^n \sigma_i f(z_i)] ## n\ge 1"
        ),
        r"\E_X[XY] = Y\E_X[X]",
        r"\E_X[\E_Y[2XY]] = 2\E_X[X\E_Y[Y]]",
        r"\E_X[\E_Y[f(X,Y)]^2] \le \E_X[\E_Y[f(X,Y)^2]]",
        r"\E[\frac1n\sum_{i=1}^n f(z_i)] = \E_{z\sim P}[f(z)] ## z_1,\dots,z_n \sim P ## n\ge1",
        r"\E[X+Y] = 2\E[X] ## identically distributed:X;Y",
        r"\mathrm{Var}[\sum_{i=1}^n X_i] = \sum_{i=1}^n \mathrm{Var}[X_i] ## independent:X_1,\dots,X_n",
        r"\E[\E[f(X_1,\dots,X_n)\mid X_1,\dots,X_i]] = \E[f(X_1,\dots,X_n)]",
        r"\E[\E[Z_t \mid \mathcal{F}_{t-1}]] = \E[Z_t]",
        r"\E[X] \le \E[Y] ## X \le Y",
        r"\E[X] \le M ## X \le M",
        r"\E_P[X] \le 1 ## X \le 1",
        r"\sum_{x\in\mathcal{X}} p(x)(f(x)+c) = \sum_{x\in\mathcal{X}} p(x) f(x) + c ## distribution:p",
        r"\E[\mathbb{1}\{X>t\}] = \Pr[X>t]",
        r"\E[\|\mathbf{x}-\E[\mathbf{x}]\|^2] = \E[\|\mathbf{x}\|^2]-\|\E[\mathbf{x}]\|^2",
        r"\sum_{t=1}^T \E_{x\sim P_t}[2f(x)] = 2\sum_{s=1}^T \E_{x\sim P_s}[f(x)]",
        r"\E_{(x,y)\sim D}[\mathbb{1}\{h(x)\ne y\}] = \Pr_{(x,y)\sim D}[h(x)\ne y]",
        r"\E_{i\sim [n]}[a_i+b_i] = \E_{i\sim [n]}[a_i]+\E_{i\sim [n]}[b_i]",
        r"\E[2X \mid A] = 2\E[X \mid A]",
        r"\E_{x\sim N(0,1)}[x^2] = 1",
        r"\sum_{x\in\mathcal X} P_X(x) = 1",
        r"\sum_{x} P_X(x) f(x) = \sum_{x,y} P_{XY}(x,y) f(x)",
        r"\sum_{x,y} P_{XY}(x,y) f(x,y) = \sum_x P_X(x) \sum_y P_{Y|X}(y|x) f(x,y)",
        r"\sum_{y} P_{Y|X}(y|x) = 1",
        r"\E_{\sigma\sim\{\pm1\}^n}[(\sum_{i=1}^n \sigma_i a_i)^2] = \sum_{i=1}^n a_i^2",
        r"\sum_{i=1}^k p_i(a_i+1) = \sum_{i=1}^k p_i a_i + 1 ## distribution:p",
        (
            r"\E[\prod_{i=1}^n \exp(\lambda(X_i-\E[X_i]))] = \prod_{i=1}^n \E[\exp(\lambda(X_i-\E[X_i]))] ##"
            r" independent:X_1,\dots,X_n"
        ),
        (
            r"\sum_{i=1}^n \E_{(x^{(i)},y^{(i)})\sim P}[\ell(\theta,x^{(i)},y^{(i)})] = n \E_{(x,y)\sim"
            r" P}[\ell(\theta,x,y)] ## n \ge 1"
        ),
        r"\E[X] = \Pr[A]\E[X\mid A]+\Pr[A^c]\E[X\mid A^c]",
        r"\E_S[\E_\sigma[g(S,\sigma)]] \le 1 ## \E_\sigma[g(S,\sigma)] \le 1",
        r"\E[\frac1n\sum_{i=1}^n X_i] = \E[X_1] ## identically distributed:X_1,\dots,X_n ## n \ge 1",
    ],
)
def test_a_true_step_is_proved(case):
    assert any(verdict(case, effort) is Status.PROVED for effort in (Effort.PROOF, Effort.FULL))


@pytest.mark.parametrize(
    "case",
    [
        r"\E[XY] = X\E[Y]",
        r"\E[ab] = a\E[b]",
        r"\E[X] = X",
        r"\E[a] = a",
        r"\E[XY] = \E[X]\E[Y]",
        r"\E[\hat L(h)] = \hat L(h)",
        r"\E_S[\hat L(h)] = \hat L(h)",
        r"\E_S[X] = \E_T[X]",
        r"\E_P[X] = \E_Q[X]",
        r"\E_S[X] = \E[X]",
        r"\mathbb{P}(A) = \mathbf{P}(A)",
        r"\E_{x\sim P}[f(x)] = \E_{x\sim Q}[f(x)]",
        r"\E_{X,Y}[XY] = \E_X[X]\E_Y[Y]",
        r"\E_X[\E_Y[f(X,Y)]^2] = \E_X[\E_Y[f(X,Y)]]^2",
        r"\E[X] \le Y ## X \le Y",
        r"X - \E[X] \le X - t ## X \ge t",
        r"\E_Q[X] = 0 ## X \sim N(0,1)",
        r"\sup_{Z} \E[XZ] = \sup_Z Z \E[X]",
        r"\sum_{t=1}^T \E_{x\sim P_t}[f(x)] = T \E_{x\sim P_T}[f(x)]",
        r"\E_{\sigma_1}[\sigma_2] = 0 ## \sigma_1,\dots,\sigma_n \sim \mathrm{Rademacher} ## n \ge 2",
        r"\sum_{x\in A} P_X(x) = 1",
        r"P_{XY}(x,y) = P_{YX}(x,y)",
        r"P_{XY}(x,y) = P_{X}(x)P_Y(y)",
        r"\sum_{x} P_{Y|X}(y|x) = 1",
        r"\sum_{i=1}^k p_i = \sum_{i=1}^m p_i ## distribution:p",
        r"\E_S[S\E_\sigma[g(S,\sigma)]] = \E_S[S]\E_\sigma[g(S,\sigma)]",
        r"\E[Y\E_t[X]] = \E[Y]\E_t[X]",
        r"\E[Y\E[X\mid A]] = \E[Y]\E[X\mid A]",
        r"\mathrm{Var}(Y) = 0 ## \E_t[X] = Y",
        r"\mathrm{Var}(Y) = 0 ## \E[X\mid Z] = Y",
        r"\mathrm{Var}(Y) = 0 ## \E[X\mid Z=z,W] = Y",
        r"\E[X] = Y ## \E[X\mid Z] = Y",
        r"\E[X] = \E[X \mid Z]",
        r"\E_S[X] = Y ## \E_S[X\mid Y] = Y",
        r"\E_{x\sim P}[x] \ge 0 ## x \ge 0",
        r"\E[X] = 1 ## \E_P[X] = 1",
        r"\E_{x\sim Q}[x] = 0 ## x \sim N(0,1)",
        r"\E_\theta[X] = X",
        r"\E[\hat\theta] = \hat\theta",
        r"\E[\hat\theta X] = \hat\theta \E[X]",
        r"\hat{\mathbb{E}}[X] = \E[X]",
        r"\E[X_1X_2] = \E[X_1]\E[X_2] ## identically distributed:X_1;X_2",
        r"\E[XZ] = \E[YZ] ## identically distributed:X;Y",
        r"\E[X_1X_2] = \E[X_1^2] ## identically distributed:X_1,\dots,X_n ## n \ge 2",
        r"\E[X] = \E[Y] ## X \sim P ## Y \sim Q",
        r"\E[X_m] = \E[X_1] ## identically distributed:X_1,\dots,X_n",
    ],
)
def test_a_false_step_is_not_proved(case):
    assert verdict(case, Effort.PROOF) is not Status.PROVED


def test_a_function_that_has_a_property_is_not_random():
    assert verdict(r"f(\E[X]) \le \E[f(X)] ## convex:f", Effort.FULL) is Status.PROVED


def test_what_holds_on_an_event_serves_its_outcomes_and_is_not_averaged():
    conditioned = {"X": Symbol(random=True, conditioned=True)}
    assert verdict(r"X + \E[X] \le 1 + \E[X] ## X \le 1", Effort.PROOF, **conditioned) is Status.PROVED
    assert verdict(r"\E[X] \le 1 ## X \le 1", Effort.PROOF, **conditioned) is not Status.PROVED
    assert verdict(r"\E[X] \le 1 ## X \le 1", Effort.PROOF) is Status.PROVED
