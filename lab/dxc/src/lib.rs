//! Turns the DXIL that DXC writes into a program for the evaluator.
